//! The documents that a command line or a mount names.

use std::path::Path;

use anyhow::{bail, ensure};
use toolyard_tools_api::Source;

/// The API documents, and the llms.txt files.
pub(crate) struct Sources {
    pub(super) documents: Vec<Source>,
    pub(super) listings: Vec<Source>,
}

impl Sources {
    /// From a command line: a list, and perhaps another of llms.txt files.
    pub(crate) fn words(words: &[String]) -> anyhow::Result<Self> {
        match words {
            [] => bail!("name the API's document: toolyard api [http|stdio] <SOURCE>"),
            [list] => Ok(Self { documents: split(list)?, listings: Vec::new() }),
            [list, pages] if pages.contains("llms") || pages.to_lowercase().ends_with(".txt") => {
                Ok(Self { documents: split(list)?, listings: split(pages)? })
            }
            _ => bail!("separate several sources with commas, not spaces"),
        }
    }

    /// One in each text. An llms.txt is known by its name.
    pub(crate) fn listed(texts: &[String]) -> anyhow::Result<Self> {
        ensure!(!texts.is_empty(), "`source` is empty; name the API's document");
        Ok(Self { documents: texts.iter().flat_map(|text| text.parse()).collect(), listings: Vec::new() })
    }
}

pub(crate) fn split(list: &str) -> anyhow::Result<Vec<Source>> {
    let sources =
        if Path::new(list).is_file() { vec![list] } else { list.split(',').map(str::trim).collect() };
    let sources: Vec<Source> =
        sources.into_iter().filter(|source| !source.is_empty()).flat_map(str::parse).collect();
    ensure!(!sources.is_empty(), "the source is empty; name the API's document");
    Ok(sources)
}
