//! `instant-server [SECONDS]`: an MCP server with one tool, which costs next to nothing to run, so
//! that a benchmark measures the host. It sleeps for `SECONDS` before it reads anything.

use std::error::Error;
use std::time::Duration;

use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let seconds = std::env::args().nth(1).map_or(Ok(0), |it| it.parse())?;
    std::thread::sleep(Duration::from_secs(seconds));
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let Some(id) = request.get("id") else { continue };
        let answer = match result(&request) {
            Some(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            None => {
                let error = json!({ "code": -32601, "message": "Method not found" });
                json!({ "jsonrpc": "2.0", "id": id, "error": error })
            }
        };
        println!("{answer}");
    }
    Ok(())
}

fn result(request: &Value) -> Option<Value> {
    Some(match request["method"].as_str()? {
        "initialize" => json!({
            "protocolVersion": request["params"]["protocolVersion"],
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "instant-server", "version": "1" },
        }),
        "tools/list" => json!({ "tools": [{
            "name": "weather",
            "description": "Tells the weather.",
            "inputSchema": { "type": "object", "properties": {} },
            "annotations": { "readOnlyHint": true },
        }] }),
        "tools/call" => json!({ "content": [{ "type": "text", "text": "Fog and drizzle" }] }),
        "ping" => json!({}),
        _ => return None,
    })
}
