//! `run_script` as a model is offered it. The gate runs the script, since its calls pass the gate.

use hermes_app::App;
use hermes_protocol::{
    CallContext, Effect, Probed, RUN_SCRIPT, ScriptInput, Tool, ToolOutput, ToolScope,
};

pub async fn probe(_: App) -> Vec<Probed> {
    vec![Probed::ready(RunScript)]
}

struct RunScript;

impl Tool for RunScript {
    type Input = ScriptInput;

    const NAME: &str = RUN_SCRIPT;
    const DESCRIPTION: &str = "Runs JavaScript that calls any tool as `await tools.NAME({…})`. You \
        see only what it returns or logs: use it for many calls, or to filter, join or total large \
        results. A call gives the structured result (see tools.tool_describe({name})), else parsed JSON, else text, or throws. No \
        imports, fetch or timers.";

    /// Each of its calls is judged when it is made.
    async fn effects(&self, _: &ScriptInput, _: ToolScope<'_>) -> Vec<Effect> {
        Vec::new()
    }

    /// Only a script's own call of this tool comes here.
    async fn call(&self, _: ScriptInput, _: &CallContext) -> Result<ToolOutput, String> {
        Err("Not run: a script cannot start another script.".to_owned())
    }
}
