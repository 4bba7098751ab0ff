//! `write_file`

use async_trait::async_trait;
use hermes_protocol::ToolSpec;
use serde::Deserialize;
use serde_json::json;

use crate::changes::{Change, Found, Request};
use crate::disk::Disk;
use crate::spec;

#[derive(Deserialize)]
pub struct WriteFile {
    path: String,
    content: String,
}

#[async_trait]
impl Request for WriteFile {
    fn spec() -> ToolSpec {
        let properties = json!({"path": {"type": "string"}, "content": {"type": "string"}});
        let description = "Creates a text file and its folders, or replaces one that you have read. For a part, use patch.";
        spec("write_file", description, properties, &["path", "content"])
    }

    fn paths(&self) -> Vec<String> {
        vec![self.path.clone()]
    }

    async fn plan(&self, disk: Disk<'_>) -> Result<Vec<Change>, String> {
        if self.path.ends_with(['/', '\\']) {
            return Err(format!("{} names a folder. Writing a file makes its folders.", self.path));
        }
        Ok(vec![Found::at(disk, &self.path).await?.filled_with(disk, &self.content).await?])
    }
}
