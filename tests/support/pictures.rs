//! Pictures from the design server, and a small drawing for each feature.

use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};

use super::Design;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];
const PURPLE: [u8; 4] = [128, 0, 128, 255];
const GREY: [u8; 4] = [128, 128, 128, 255];
const PINK: [u8; 4] = [255, 128, 128, 255];

/// A pixel, and the colour that it must have.
pub type Probe = (u32, u32, [u8; 4]);

/// What stands in a white frame of 100 by 100. `STOPS` run from red to blue, and `IMAGE` is [`flag`].
#[rustfmt::skip]
pub const FEATURES: &[(&str, &str, &[Probe])] = &[
    ("solid", "<Rect x={10} y={10} w={30} h={30} bg='red' />", &[(10, 10, RED), (39, 39, RED), (9, 10, WHITE), (40, 39, WHITE)]),
    ("several fills", "<Rect fills={['red', '#0000ff80', {color: 'lime', visible: false}]} />", &[(50, 50, PURPLE)]),
    ("linear", "<Rect fills={[{type: 'GRADIENT_LINEAR', STOPS, gradientTransform: [[0, 1, 0], [-1, 0, 1]]}]} />", &[(50, 0, RED), (5, 50, PURPLE), (50, 99, BLUE)]),
    ("radial", "<Rect fills={[{type: 'GRADIENT_RADIAL', STOPS}]} />", &[(50, 50, RED), (75, 50, PURPLE), (67, 67, PURPLE), (2, 2, BLUE)]),
    ("angular", "<Rect fills={[{type: 'GRADIENT_ANGULAR', STOPS}]} />", &[(95, 52, RED), (50, 90, [191, 0, 64, 255]), (10, 50, PURPLE), (95, 47, BLUE)]),
    ("diamond", "<Rect fills={[{type: 'GRADIENT_DIAMOND', STOPS}]} />", &[(50, 50, RED), (62, 62, PURPLE), (37, 62, PURPLE), (50, 25, PURPLE), (76, 76, BLUE)]),
    ("image fill", "<Rect fills={[{IMAGE, scaleMode: 'FILL'}]} />", &[(2, 2, RED), (40, 97, RED), (60, 2, BLUE)]),
    ("image fit", "<Rect fills={[{IMAGE, scaleMode: 'FIT'}]} />", &[(20, 23, WHITE), (20, 27, RED), (80, 72, BLUE), (80, 77, WHITE)]),
    ("image crop", "<Rect fills={[{IMAGE, scaleMode: 'CROP', imageTransform: [[0.5, 0, 0.4], [0, 1, 0]]}]} />", &[(10, 50, RED), (30, 50, BLUE)]),
    ("image tile", "<Rect fills={[{IMAGE, scaleMode: 'TILE', scalingFactor: 0.5}]} />", &[(10, 5, RED), (30, 5, BLUE), (50, 85, RED), (70, 85, BLUE)]),
    ("image turned", "<Rect fills={[{IMAGE, scaleMode: 'FIT', rotation: 90, opacity: 0.5}]} />", &[(50, 10, PINK), (10, 10, WHITE)]),
    ("inside stroke", "<Rect x={20} y={20} w={60} h={60} bg='red' stroke='blue' strokeWidth={10} />", &[(19, 50, WHITE), (20, 50, BLUE), (29, 50, BLUE), (30, 50, RED)]),
    ("centre stroke", "<Rect x={20} y={20} w={60} h={60} bg='red' stroke='blue' strokeWidth={10} strokeAlign='center' />", &[(14, 50, WHITE), (15, 50, BLUE), (25, 50, RED)]),
    ("outside stroke", "<Rect x={20} y={20} w={60} h={60} bg='none' stroke='blue' strokeWidth={10} strokeAlign='outside' />", &[(9, 50, WHITE), (10, 10, BLUE), (21, 50, WHITE)]),
    ("stroke by side", "<Frame w={100} h={100} stroke='blue' strokeWidth={0} strokeBottomWeight={10} strokeLeftWeight={4} />", &[(50, 0, WHITE), (50, 91, BLUE), (3, 50, BLUE), (5, 50, WHITE)]),
    ("dashes", "<Vector d='M0 50H100' stroke='blue' strokeWidth={10} dashPattern={[20, 20]} />", &[(10, 50, BLUE), (30, 50, WHITE), (50, 50, BLUE)]),
    ("stroke over children", "<Frame w={100} h={100} stroke='blue' strokeWidth={5}><Rect bg='red' /></Frame>", &[(2, 50, BLUE), (7, 50, RED)]),
    ("corners", "<Rect bg='red' roundedTL={50} />", &[(10, 10, WHITE), (20, 20, RED), (99, 0, RED)]),
    ("ring", "<Ellipse bg='red' arcData={{endingAngle: Math.PI, innerRadius: 0.5}} />", &[(50, 90, RED), (50, 60, WHITE), (50, 10, WHITE)]),
    ("even-odd", "<Vector d='M0 0H100V100H0ZM30 30H70V70H30Z' fillRule='evenodd' bg='red' />", &[(10, 10, RED), (50, 50, WHITE)]),
    ("rotation", "<Rect x={0} y={40} w={100} h={20} bg='red' rotate={45} />", &[(75, 25, RED), (25, 25, WHITE)]),
    ("clip", "<Frame w={50} h={50} rounded={20} overflow='hidden'><Rect bg='red' /></Frame>", &[(25, 25, RED), (1, 1, WHITE), (51, 25, WHITE)]),
    ("no clip", "<Frame w={50} h={50}><Rect bg='red' /></Frame>", &[(90, 90, RED)]),
    ("opacity as one", "<Group opacity={0.5}><Rect bg='blue' /><Rect bg='red' /></Group>", &[(50, 50, PINK)]),
    ("hidden", "<Rect bg='red' visible={false} />", &[(50, 50, WHITE)]),
    ("multiply", "<Rect bg='yellow' /><Rect w={50} bg='cyan' blendMode='multiply' />", &[(25, 50, GREEN), (75, 50, [255, 255, 0, 255])]),
    ("difference of a paint", "<Rect fills={['red', {color: 'white', blendMode: 'DIFFERENCE'}]} />", &[(50, 50, [0, 255, 255, 255])]),
    ("pass through", "<Rect bg='yellow' /><Frame w={50} h={99} overflow='hidden'><Rect bg='cyan' blendMode='multiply' /></Frame>", &[(25, 50, GREEN)]),
    ("isolation", "<Rect bg='yellow' /><Frame blendMode='normal'><Rect bg='cyan' blendMode='multiply' /></Frame>", &[(25, 50, [0, 255, 255, 255])]),
    ("linear dodge", "<Rect bg='red' /><Rect w={50} bg='blue' blendMode='linear-dodge' />", &[(25, 50, [255, 0, 255, 255]), (75, 50, RED)]),
    ("alpha mask", "<Rect x={90} bg='lime' /><Ellipse isMask bg='#0008' /><Rect bg='red' />", &[(50, 50, [255, 119, 119, 255]), (3, 3, WHITE), (97, 3, GREEN)]),
    ("outline mask", "<Ellipse isMask maskType='vector' bg='#0002' /><Rect bg='red' />", &[(50, 50, RED), (3, 3, WHITE)]),
    ("luminance mask", "<Rect w={50} isMask maskType='luminance' bg='#808080' /><Rect bg='red' />", &[(25, 50, PINK), (75, 50, WHITE)]),
    ("drop shadow", "<Rect x={10} y={10} w={40} h={40} bg='red' shadow='30 30 0 #00000080' />", &[(45, 45, RED), (70, 70, GREY), (85, 70, WHITE)]),
    ("soft shadow", "<Rect x={-99} y={-99} w={129} h={300} bg='red' shadow='20 0 20 black' />", &[(50, 50, GREY), (60, 50, [217, 217, 217, 255]), (90, 50, WHITE)]),
    ("spread", "<Rect x={40} y={40} w={20} h={20} bg='red' shadow='0 0 0 10 blue' />", &[(31, 31, BLUE), (28, 50, WHITE)]),
    ("negative spread", "<Rect w={40} h={40} bg='red' shadow='50 50 0 -10 blue' />", &[(55, 70, WHITE), (70, 70, BLUE)]),
    ("no shadow behind", "<Rect w={50} h={50} bg='#ff000080' shadow='20 20 0 black' />", &[(40, 40, PINK), (60, 60, BLACK)]),
    ("shadow of content", "<Frame w={100} h={100} shadow='50 0 0 blue'><Ellipse w={40} h={40} bg='red' /></Frame>", &[(70, 20, BLUE), (52, 2, WHITE), (70, 70, WHITE)]),
    ("inner shadow", "<Rect x={20} y={20} w={60} h={60} bg='red' effects={[{type: 'INNER_SHADOW', offset: {x: 10, y: 0}, color: 'blue'}]} />", &[(15, 50, WHITE), (25, 50, BLUE), (35, 50, RED)]),
    ("layer blur", "<Rect x={-99} y={-99} w={149} h={300} bg='black' blur={20} />", &[(10, 50, BLACK), (50, 50, GREY), (90, 50, WHITE)]),
    ("background blur", "<Rect w={50} bg='black' /><Rect y={30} h={40} bg='#ffffff01' effects={[{type: 'BACKGROUND_BLUR', radius: 16}]} />", &[(50, 50, GREY), (48, 10, BLACK), (52, 10, WHITE)]),
    ("text", "<Text size={200} y={-70} weight={900} color='red'>I</Text>", &[(28, 50, RED), (80, 50, WHITE)]),
    ("runs", "<Text size={100} y={-10} weight={900} color='red' styleRuns={[{start: 1, end: 2, fills: ['blue']}]}>II</Text>", &[(14, 50, RED), (43, 50, BLUE)]),
    ("underline", "<Text size={100} y={-30} textDecoration='underline' color='red'>ii</Text>", &[(24, 83, RED), (24, 75, WHITE)]),
];

/// A PNG of 80 by 40, red on the left and blue on the right.
pub fn flag() -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    RgbaImage::from_fn(80, 40, |x, _| Rgba(if x < 40 { RED } else { BLUE }))
        .write_to(&mut file, ImageFormat::Png)
        .unwrap();
    file.into_inner()
}

/// The mean difference of a channel between two pictures on white, from 0 to 255.
pub fn difference(a: &RgbaImage, b: &RgbaImage) -> f64 {
    let level = |image: &RgbaImage, x, y, channel: usize| {
        let pixel = image.get_pixel_checked(x, y).map_or([0; 4], |pixel| pixel.0);
        f64::from(255 - pixel[channel]) * f64::from(pixel[3]) / 255.0
    };
    let each = a
        .enumerate_pixels()
        .flat_map(|(x, y, _)| (0..3).map(move |at| (level(a, x, y, at) - level(b, x, y, at)).abs()));
    each.sum::<f64>() / f64::from(3 * a.width() * a.height())
}

#[track_caller]
pub fn assert_probes(name: &str, picture: &RgbaImage, probes: &[Probe]) {
    for &(x, y, expected) in probes {
        let found = picture.get_pixel(x, y).0;
        assert!(
            found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 8),
            "{name}: ({x}, {y}) is {found:?}, not {expected:?}"
        );
    }
}

impl Design {
    /// The picture of `export_image`, and its answer.
    #[track_caller]
    pub fn look(&mut self, mut arguments: Value) -> (RgbaImage, Value) {
        self.resolve(&mut arguments);
        let reply = self.server.call("export_image", arguments);
        let answer = super::outcome(&reply).unwrap();
        let file = BASE64_STANDARD.decode(reply["result"]["content"][1]["data"].as_str().unwrap()).unwrap();
        (image::load_from_memory(&file).unwrap().into_rgba8(), answer)
    }

    #[track_caller]
    pub fn picture(&mut self, id: impl Into<Value>) -> RgbaImage {
        self.look(json!({"ids": [id.into()]})).0
    }

    /// Renders each of [`FEATURES`], and returns the ids of their frames.
    pub fn features(&mut self) -> Vec<Value> {
        let holder = self.call("render", json!({"jsx": "<Rect x={-500} />"}))["id"].take();
        let hash = &self
            .call("set_image_fill", json!({"id": holder, "image_data": BASE64_STANDARD.encode(flag())}))["imageHash"];
        let jsx = |(name, jsx, _): &(&str, &str, _)| {
            let jsx = jsx.replace(
                "STOPS",
                "gradientStops: [{position: 0, color: 'red'}, {position: 1, color: 'blue'}]",
            );
            let jsx = jsx.replace("IMAGE", &format!("type: 'IMAGE', imageHash: {hash}"));
            format!("<Frame name='{name}' w={{100}} h={{100}} bg='white' overflow='hidden'>{jsx}</Frame>")
        };
        FEATURES
            .iter()
            .map(|feature| self.call("render", json!({"jsx": jsx(feature)}))["id"].take())
            .collect()
    }

    /// Builds a node again from its JSX, and returns the id of the copy.
    #[track_caller]
    pub fn copy_through_jsx(&mut self, id: &Value) -> Value {
        self.call("get_jsx", json!({"id": id, "path": "copy.jsx"}));
        let mut copy =
            self.call("render", json!({"jsx": std::fs::read_to_string(self.path("copy.jsx")).unwrap()}));
        assert!(copy["ignoredProps"].is_null(), "{copy}");
        copy["id"].take()
    }
}
