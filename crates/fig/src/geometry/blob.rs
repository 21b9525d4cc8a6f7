//! The binary forms of paths and of vector networks. Numbers are little-endian.

use bytes::{Buf, BufMut};
use kurbo::{BezPath, PathEl, Point};

use super::{Network, Region, Segment, Vertex};

fn point(bytes: &mut &[u8]) -> Option<Point> {
    Some(Point::new(bytes.try_get_f32_le().ok()?.into(), bytes.try_get_f32_le().ok()?.into()))
        .filter(|point| point.is_finite())
}

fn index(bytes: &mut &[u8]) -> Option<usize> {
    bytes.try_get_u32_le().ok()?.try_into().ok()
}

fn put_point(out: &mut Vec<u8>, point: Point) {
    out.put_f32_le(point.x as f32);
    out.put_f32_le(point.y as f32);
}

/// As much as can be read.
pub(crate) fn read_path(mut bytes: &[u8]) -> BezPath {
    let bytes = &mut bytes;
    let elements = std::iter::from_fn(|| match bytes.try_get_u8().ok()? {
        0 => Some(PathEl::ClosePath),
        1 => Some(PathEl::MoveTo(point(bytes)?)),
        2 => Some(PathEl::LineTo(point(bytes)?)),
        3 => Some(PathEl::QuadTo(point(bytes)?, point(bytes)?)),
        4 => Some(PathEl::CurveTo(point(bytes)?, point(bytes)?, point(bytes)?)),
        _ => None,
    });
    elements.skip_while(|element| !matches!(element, PathEl::MoveTo(_))).collect()
}

pub(crate) fn write_path(path: &BezPath) -> Vec<u8> {
    let mut out = Vec::new();
    for element in path.iter() {
        let (code, points): (u8, &[Point]) = match element {
            PathEl::ClosePath => (0, &[]),
            PathEl::MoveTo(to) => (1, &[to]),
            PathEl::LineTo(to) => (2, &[to]),
            PathEl::QuadTo(a, to) => (3, &[a, to]),
            PathEl::CurveTo(a, b, to) => (4, &[a, b, to]),
        };
        out.push(code);
        points.iter().for_each(|&point| put_point(&mut out, point));
    }
    out
}

pub(super) fn read_network(mut bytes: &[u8]) -> Option<Network> {
    fn many<T>(count: usize, bytes: &mut &[u8], one: impl Fn(&mut &[u8]) -> Option<T>) -> Option<Vec<T>> {
        (0..count).map(|_| one(bytes)).collect()
    }
    let bytes = &mut bytes;
    let (vertices, segments, regions) = (index(bytes)?, index(bytes)?, index(bytes)?);
    let network = Network {
        vertices: many(vertices, bytes, |bytes| {
            Some(Vertex { style: index(bytes)? as u32, point: point(bytes)? })
        })?,
        segments: many(segments, bytes, |bytes| {
            let (style, start, tangent_start) =
                (index(bytes)? as u32, index(bytes)?, point(bytes)?.to_vec2());
            Some(Segment {
                style,
                start,
                tangent_start,
                end: index(bytes)?,
                tangent_end: point(bytes)?.to_vec2(),
            })
        })?,
        regions: many(regions, bytes, |bytes| {
            let flags = index(bytes)? as u32;
            let loops = many(index(bytes)?, bytes, |bytes| many(index(bytes)?, bytes, index))?;
            Some(Region { is_even_odd: flags & 1 == 0, style: flags >> 1, loops })
        })?,
    };
    network.check_indices().ok().map(|()| network)
}

pub(super) fn write_network(network: &Network) -> Vec<u8> {
    let Network { vertices, segments, regions } = network;
    let (mut out, put) = (Vec::new(), |out: &mut Vec<u8>, index: usize| out.put_u32_le(index as u32));
    [vertices.len(), segments.len(), regions.len()].into_iter().for_each(|count| put(&mut out, count));
    for vertex in vertices {
        out.put_u32_le(vertex.style);
        put_point(&mut out, vertex.point);
    }
    for segment in segments {
        out.put_u32_le(segment.style);
        for (vertex, tangent) in [(segment.start, segment.tangent_start), (segment.end, segment.tangent_end)]
        {
            put(&mut out, vertex);
            put_point(&mut out, tangent.to_point());
        }
    }
    for region in regions {
        out.put_u32_le(region.style << 1 | u32::from(!region.is_even_odd));
        put(&mut out, region.loops.len());
        for segments in &region.loops {
            put(&mut out, segments.len());
            segments.iter().for_each(|&segment| put(&mut out, segment));
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_bytes_are_read_without_a_panic_and_written_back_alike(bytes in prop::collection::vec(prop_oneof![4 => Just(0u8), 2 => 0..5u8, 1 => any::<u8>()], 0..120)) {
            let path = read_path(&bytes);
            prop_assert_eq!(read_path(&write_path(&path)), path);
            let network = read_network(&bytes);
            prop_assert_eq!(network.as_ref().and_then(|network| read_network(&write_network(network))), network);
        }
    }
}
