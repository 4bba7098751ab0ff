//! `web_search`

use std::sync::Arc;
use std::time::Duration;

use hermes_config::SearchEngine;
use hermes_protocol::{
    CallContext, Effect, Probed, Redact, Tool, ToolOutput, ToolScope, on_one_line,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::{Api, Guard, RetryPolicy, ToolHost};

/// Tavily and Brave take no more than these.
const MAX_QUERY_CHARACTERS: usize = 400;
const MAX_RESULTS: usize = 20;
const LINE_CHARACTERS: usize = 600;

pub struct WebSearch(Arc<dyn ToolHost>);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    query: String,
    /// Default 5, at most 20
    limit: Option<usize>,
}

impl Tool for WebSearch {
    type Input = Input;
    const NAME: &str = "web_search";
    const DESCRIPTION: &str = "Search the web. Gives titles, URLs and excerpts.";
    const IS_READ_ONLY: bool = true;
    const TIMEOUT: Option<Duration> = Some(Duration::from_secs(60));

    async fn effects(&self, _: &Input, _: ToolScope<'_>) -> Vec<Effect> {
        vec![Effect::Browses { addresses: Vec::new() }]
    }

    async fn call(&self, input: Input, _: &CallContext) -> Result<ToolOutput, String> {
        let query = input.query.trim();
        let limit = input.limit.unwrap_or(5).clamp(1, MAX_RESULTS);
        Guard::of(&*self.0).check_argument("query", query, MAX_QUERY_CHARACTERS)?;
        let (engine, service) =
            self.0.config().search_service().map_err(|need| format!("{} {need}.", Self::NAME))?;
        let api = Api::new(service, &*self.0)?;
        let reply = send_query(&api, engine, query, limit).await?;
        let results = match engine {
            // Brave leaves the whole section out when it has found nothing.
            SearchEngine::Brave if reply["web"].is_null() && reply["type"] == "search" => {
                Some(&Vec::new())
            }
            SearchEngine::Brave => reply["web"]["results"].as_array(),
            _ => reply["results"].as_array(),
        };
        let name = api.service.name;
        let results =
            results.ok_or_else(|| format!("{name}'s answer holds no list of results."))?;
        let entries = results.iter().filter_map(|result| self.entry(result)).take(limit);
        let entries: Vec<_> = (1..).zip(entries).map(|(n, it)| format!("{n}. {it}")).collect();
        if !entries.is_empty() {
            return Ok(ToolOutput::done(entries.join("\n\n")));
        }
        let silent = reply["unresponsive_engines"].as_array().into_iter().flatten();
        let silent: Vec<&str> = silent.filter_map(|engine| engine[0].as_str()).collect();
        Ok(ToolOutput::done(match silent.is_empty() {
            true => "No results.".to_owned(),
            false => format!("No results. These engines did not answer: {}.", silent.join(", ")),
        }))
    }
}

impl WebSearch {
    pub fn probe(tool_host: Arc<dyn ToolHost>) -> Probed {
        match tool_host.config().search_service() {
            Ok((_, service)) => {
                tool_host.redactor().learn(service.key);
                Probed::ready(Self(tool_host))
            }
            Err(need) => Probed::lacking(Self::NAME, need),
        }
    }

    fn entry(&self, result: &Value) -> Option<String> {
        let line = |pointers: &[&str]| {
            let text = pointers.iter().find_map(|pointer| result.pointer(pointer)?.as_str())?;
            let text = self.0.redactor().redact(text);
            let text = on_one_line(&text);
            Some(text.chars().take(LINE_CHARACTERS).collect()).filter(|it: &String| !it.is_empty())
        };
        let url = Url::parse(result["url"].as_str()?).ok()?;
        let lines = [
            // The page takes the first line that is an address for the hit's own.
            line(&["/title"]).filter(|it: &String| !it.contains("://") || it.contains(' ')),
            Some(url.into()),
            line(&["/published_date", "/publishedDate", "/page_age"]),
            line(&["/content", "/description", "/highlights/0"]),
        ];
        Some(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }
}

async fn send_query(
    api: &Api,
    engine: SearchEngine,
    query: &str,
    limit: usize,
) -> Result<Value, String> {
    let request = match engine {
        SearchEngine::Tavily => {
            let body = json!({ "query": query, "max_results": limit });
            api.post_as_bearer("/search").json(&body)
        }
        SearchEngine::Exa => {
            let contents = json!({ "highlights": { "maxCharacters": LINE_CHARACTERS } });
            let body = json!({ "query": query, "numResults": limit, "contents": contents });
            api.with_key(api.post("/search").json(&body), "x-api-key", "")
        }
        SearchEngine::Brave => {
            let count = limit.to_string();
            let query = [("q", query), ("count", &count), ("text_decorations", "false")];
            api.with_key(api.get("/res/v1/web/search", &query), "x-subscription-token", "")
        }
        SearchEngine::Searxng => api.get("/search", &[("q", query), ("format", "json")]),
    };
    let reply = api
        .json(request.header("accept", "application/json"), RetryPolicy::OnRateLimitOrServerError);
    reply.await.map_err(|error| match engine {
        SearchEngine::Searxng if error.contains("(HTTP 403)") => {
            format!("{error} Its settings.yml must list `json` under `search.formats`.")
        }
        _ => error,
    })
}
