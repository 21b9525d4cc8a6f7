//! A vector's network, as JSON.

use serde_json::json;
use toolyard_fig::{Network, Region, Segment, Vertex};
use toolyard_mcp::Failure;

use crate::{
    Json, Outcome,
    values::{optional, point, read_choice, read_index, read_list, read_point, within},
};

pub(crate) fn network(network: &Network) -> Json {
    let segment = |it: &Segment| json!({"start": it.start, "end": it.end, "tangentStart": point(it.tangent_start.to_point()), "tangentEnd": point(it.tangent_end.to_point())});
    let region = |it: &Region| json!({"windingRule": if it.is_even_odd { "EVENODD" } else { "NONZERO" }, "loops": it.loops});
    let styled = |mut shown: Json, style: u32| {
        (style != 0).then(|| shown["styleId"] = style.into());
        shown
    };
    json!({
        "vertices": network.vertices.iter().map(|it| styled(point(it.point), it.style)).collect::<Json>(),
        "segments": network.segments.iter().map(|it| styled(segment(it), it.style)).collect::<Json>(),
        "regions": network.regions.iter().map(|it| styled(region(it), it.style)).collect::<Json>(),
    })
}

/// As [`network`] writes it, that as a string, SVG path data, or a list of that.
pub(crate) fn read_network(value: &Json) -> Outcome<Network> {
    match value.as_str().map(str::trim_start) {
        Some(text) if text.starts_with('{') => {
            return read_network(
                &serde_json::from_str(text)
                    .map_err(|error| Failure::new(format!("not valid JSON: {error}")))?,
            );
        }
        Some(text) => return Ok(Network::from_svg(text)?),
        None if let Some(paths) = value.as_array() => {
            return Ok(Network::from_svg_paths(
                &paths.iter().map(crate::values::read_text).collect::<Outcome<Vec<_>>>()?,
            )?);
        }
        None => {}
    }
    fn each<T>(network: &Json, key: &str, read: impl Fn(&Json, u32) -> Outcome<T>) -> Outcome<Vec<T>> {
        let items = if key != "vertices" && network[key].is_null() {
            &[]
        } else {
            within(key, read_list(&network[key]))?
        };
        let one = |(at, item): (usize, &Json)| {
            within(
                format_args!("{key}[{at}]"),
                read(item, optional(&item["styleId"], read_index)?.unwrap_or(0) as u32),
            )
        };
        items.iter().enumerate().map(one).collect()
    }
    let tangent =
        |value: &Json| optional(value, read_point).map(|tangent| tangent.unwrap_or_default().to_vec2());
    Ok(Network {
        vertices: each(value, "vertices", |it, style| Ok(Vertex { point: read_point(it)?, style }))?,
        segments: each(value, "segments", |it, style| {
            let (tangent_start, tangent_end) = (tangent(&it["tangentStart"])?, tangent(&it["tangentEnd"])?);
            Ok(Segment {
                start: read_index(&it["start"])?,
                end: read_index(&it["end"])?,
                tangent_start,
                tangent_end,
                style,
            })
        })?,
        regions: each(value, "regions", |it, style| {
            let loops = read_list(&it["loops"])?
                .iter()
                .map(|indices| read_list(indices)?.iter().map(read_index).collect())
                .collect::<Outcome<_>>()?;
            let rule = optional(&it["windingRule"], |rule| read_choice(rule, &["NONZERO", "EVENODD"]))?;
            Ok(Region { loops, is_even_odd: rule == Some("EVENODD"), style })
        })?,
    })
}
