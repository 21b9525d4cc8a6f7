//! Turns Figma designs into HTML with CSS or Tailwind, and into design tokens.
//!
//! ```
//! use toolyard_fig::{Document, Fonts, Kind};
//! use toolyard_fig_code::{Page, Styling};
//!
//! let (mut document, fonts) = (Document::blank(), Fonts::default());
//! let mut scene = document.scene(&fonts);
//! let row = scene.create(Kind::Frame, scene.pages()?[0], None)?;
//! scene.set_layout_mode(row, "HORIZONTAL")?;
//!
//! let page = Page::new(&scene, row, &Default::default())?;
//! assert!(page.html(Styling::Css).contains("display: flex;"));
//! # Ok::<(), toolyard_fig_render::Error>(())
//! ```

mod assets;
mod css;
mod markup;
mod page;
mod tailwind;
mod tokens;

pub use assets::{Asset, is_graphic};
pub use markup::Styling;
pub use page::Page;
pub use tokens::{Token, Tokens};

/// The first words of each file of code, in a comment. Only a file that has them is ever replaced.
pub const MARK: &str = "Exported by Toolyard";
/// Where a page expects its assets, beside it.
pub const ASSETS: &str = "assets";
