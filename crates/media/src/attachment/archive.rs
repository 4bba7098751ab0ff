//! The ZIP file around a DOCX, XLSX, XLSB or ODS document.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::ops::ControlFlow;

use zip::ZipArchive;
use zip::result::ZipError;

use super::xml::{self, Node};
use super::{MAX_UNPACKED_BYTES, Refusal};

const MAX_RELATIONS: usize = 100_000;
const ODS_TYPE: &[u8] = b"application/vnd.oasis.opendocument.spreadsheet";

pub struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    /// Opens a document that unpacks within the limit.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Refusal> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|_| Refusal::Damaged)?;
        if ["_rels/.rels", "mimetype"].iter().all(|part| zip.index_for_name(part).is_none()) {
            return Err(Refusal::UnknownFormat);
        }
        // A part that unpacks to more than its stated size fails to read.
        let sizes =
            (0..zip.len()).flat_map(|index| zip.by_index_data(index)).map(|part| part.size());
        if sizes.fold(0, u64::saturating_add) > MAX_UNPACKED_BYTES {
            return Err(Refusal::UnpacksTooLarge);
        }
        Ok(Self(zip))
    }

    /// The part that holds an Office file's document or workbook.
    pub fn main_part(&mut self) -> Result<Option<String>, Refusal> {
        let mut main = None;
        self.walk("_rels/.rels", &mut |node| {
            if let Node::Open("Relationship", tag) = node
                && tag.get("Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
            {
                main = tag.get("Target").map(|part| part.trim_start_matches('/').to_owned());
            }
            ControlFlow::Continue(())
        })?;
        Ok(main)
    }

    /// What a part refers to, by id: the addresses of its links, or other parts.
    pub fn relations(&mut self, part: &str) -> Result<HashMap<String, String>, Refusal> {
        let mut targets = HashMap::new();
        self.walk(&format!("{}.rels", part.replacen('/', "/_rels/", 1)), &mut |node| {
            if let Node::Open("Relationship", tag) = node
                && targets.len() < MAX_RELATIONS
            {
                targets.extend(tag.get("Id").zip(tag.get("Target")));
            }
            ControlFlow::Continue(())
        })?;
        Ok(targets)
    }

    pub fn holds_ods(&mut self) -> bool {
        let mut kind = [0; ODS_TYPE.len()];
        self.0.by_name("mimetype").is_ok_and(|mut part| part.read_exact(&mut kind).is_ok())
            && kind == ODS_TYPE
    }

    /// `None` if there is no such part.
    pub fn part(&mut self, name: &str) -> Result<Option<impl BufRead + '_>, Refusal> {
        match self.0.by_name(name) {
            Ok(part) => Ok(Some(BufReader::new(part))),
            Err(ZipError::FileNotFound) => Ok(None),
            Err(_) => Err(Refusal::Damaged),
        }
    }

    /// Visits the nodes of an XML part. A missing part has none.
    pub fn walk(&mut self, name: &str, visit: xml::Visit<'_>) -> Result<(), Refusal> {
        self.part(name)?.map_or(Ok(()), |mut part| xml::walk(&mut part, visit))
    }
}

/// The name of the part that a relation of `part` leads to.
pub fn part_beside(part: &str, target: &str) -> String {
    let folder = &part[..part.rfind('/').map_or(0, |at| at + 1)];
    target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), str::to_owned)
}
