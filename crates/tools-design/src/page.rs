//! Lists that may be too long for one answer.

use serde_json::json;

use crate::{Json, editor::Editor};

/// Bytes of an answer that are kept for what stands around its list.
const FRAME: usize = 1024;

impl Editor<'_> {
    /// The bytes that an answer's items may take.
    pub(crate) fn room(&self) -> usize {
        self.options.max_bytes.saturating_sub(FRAME)
    }

    /// `answer`, with as many of `items` from `offset` under `key` as fit, and word of any that do not.
    pub(crate) fn paged<T>(
        &self,
        answer: Json,
        key: &str,
        items: &[T],
        offset: Option<usize>,
        show: impl Fn(&T) -> Json,
    ) -> Json {
        self.paged_to(answer, key, items, offset, usize::MAX, show)
    }

    /// Like [`Self::paged`], for what an edit did, which cannot be asked for again.
    pub(crate) fn done_to<T>(&self, answer: Json, key: &str, items: &[T], show: impl Fn(&T) -> Json) -> Json {
        let mut answer = self.paged(answer, key, items, None, show);
        if let Some(notice) = answer.get_mut("truncated") {
            *notice = format!("all {} are done, but there is no room to list the rest", items.len()).into();
        }
        answer
    }

    /// Like [`Self::paged`], with at most `limit` items.
    pub(crate) fn paged_to<T>(
        &self,
        mut answer: Json,
        key: &str,
        items: &[T],
        offset: Option<usize>,
        limit: usize,
        show: impl Fn(&T) -> Json,
    ) -> Json {
        let (offset, mut used) = (offset.unwrap_or(0), 0);
        let fits = |item: &Json| {
            let is_first = used == 0;
            used += item.to_string().len() + 1;
            is_first || used <= self.room()
        };
        let shown: Vec<_> = items.iter().skip(offset).take(limit).map(show).take_while(fits).collect();
        let next = offset.saturating_add(shown.len());
        answer[key] = shown.into();
        if next < items.len() {
            answer["truncated"] = json!(format!("{} more; repeat with offset {next}", items.len() - next));
        }
        answer
    }
}
