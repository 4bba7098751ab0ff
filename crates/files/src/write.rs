//! `write_file`

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::changes::{Change, ChangeRequest, CurrentFile};
use crate::disk::Disk;

#[derive(Deserialize, JsonSchema)]
pub struct WriteFile {
    path: String,
    content: String,
}

#[async_trait]
impl ChangeRequest for WriteFile {
    const NAME: &str = "write_file";
    const DESCRIPTION: &str = "Creates a text file and its folders, or replaces one that you have \
        read. For a part, use patch.";

    fn paths(&self) -> Vec<String> {
        vec![self.path.clone()]
    }

    async fn plan(&self, disk: Disk<'_>) -> Result<Vec<Change>, String> {
        if self.path.ends_with(['/', '\\']) {
            return Err(format!("{} names a folder. Writing a file makes its folders.", self.path));
        }
        Ok(vec![CurrentFile::at(disk, &self.path).await?.overwrite(disk, &self.content).await?])
    }
}
