//! The links of an llms.txt.

use foldhash::{HashMap, HashSet};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use toolyard_openapi::Source;
use url::Url;

/// Each page once, with its title. A file from a server gets no say over local ones.
pub(super) fn links(source: &Source, text: &str) -> Vec<(Source, String)> {
    let (mut links, mut seen, mut open) = (Vec::new(), HashSet::default(), None);
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) => {
                let address = dest_url.split('#').next().filter(|address| !address.is_empty());
                let link = address.and_then(|address| source.join(address));
                open = link
                    .filter(|link| link.url().is_some() || source.url().is_none())
                    .map(|link| (link, String::new()));
            }
            Event::Text(words) | Event::Code(words) => {
                open.iter_mut().for_each(|(_, title)| *title += &words)
            }
            Event::End(TagEnd::Link) => {
                links.extend(open.take().filter(|(link, _)| link != source && seen.insert(link.clone())));
            }
            _ => {}
        }
    }
    links
}

/// A link to the origin that most of them have. That stands for the origin of a local file.
pub(super) fn usual_site(links: &[(Source, String)]) -> Option<&Url> {
    let urls = || links.iter().filter_map(|(link, _)| link.url());
    let mut counts = HashMap::<_, usize>::default();
    urls().for_each(|url| *counts.entry(url.origin()).or_default() += 1);
    urls().rev().max_by_key(|url| counts[&url.origin()])
}
