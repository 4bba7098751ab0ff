//! The readable part of an HTML page, as Markdown.

use dom_query::Document;
use dom_smoothie::{Config, Readability};
use hermes_protocol::on_one_line;
use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, Options};
use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, parse_document};
use tokio_util::sync::CancellationToken;
use url::Url;

const MAX_BYTES: usize = 5 << 20;
/// Parsing slows with the square of the depth, so the depth is checked after each piece.
const PIECE_BYTES: usize = 8 << 10;
const MAX_DEPTH: usize = 512;
/// Finding the article in a larger page takes too long, so all of it is converted.
const MAX_SCORED_ELEMENTS: usize = 30_000;
const SKIPPED_ELEMENTS: &str = "script, style, template, svg, iframe, [hidden]:not([hidden=until-found]), \
    img:not([alt]), img[alt=''], img[src^='data:']";

pub fn of(html: &str, url: &Url, cancel: &CancellationToken) -> Result<String, String> {
    let document = parse(html, cancel)?;
    document.select(SKIPPED_ELEMENTS).remove();
    make_links_absolute(&document, url);
    let title = on_one_line(&document.select("head > title").text());
    let whole = document.select("body").inner_html();

    let config = Config {
        max_elements_to_parse: MAX_SCORED_ELEMENTS,
        // Classes name the language of a code block.
        keep_classes: true,
        ..Config::default()
    };
    let reader = Readability::with_document(document, Some(url.as_str()), Some(config)).ok();
    // A list of links or a table has no article to find, and would lose its content.
    let article =
        reader.filter(Readability::is_probably_readable).and_then(|mut it| it.parse().ok());
    let content = article.map_or(whole, |article| article.content);

    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder().options(options).scripting_enabled(false).build();
    let text = converter.convert(&*content).map_err(|error| error.to_string())?;
    let needs_title = !title.is_empty() && !text.trim().is_empty();
    Ok(if needs_title { format!("Title: {title}\n\n{text}") } else { text })
}

fn parse(mut html: &str, cancel: &CancellationToken) -> Result<Document, String> {
    if html.len() > MAX_BYTES {
        return Err(format!("Its HTML is larger than the limit of {} MiB.", MAX_BYTES >> 20));
    }
    let too_deep = || Err(format!("Its HTML nests deeper than the limit of {MAX_DEPTH}."));
    let mut options = ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    let mut parser = parse_document(Document::default(), options);
    while !html.is_empty() && !cancel.is_cancelled() {
        let piece;
        (piece, html) = html.split_at(html.floor_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        let root = parser.tokenizer.sink.sink.root();
        if std::iter::successors(Some(root), |node| node.last_child()).nth(MAX_DEPTH).is_some() {
            return too_deep();
        }
    }
    let document = parser.finish();
    if is_too_deep(&document) { too_deep() } else { Ok(document) }
}

fn is_too_deep(document: &Document) -> bool {
    let mut level = vec![document.root()];
    for _ in 0..MAX_DEPTH {
        level = level.iter().flat_map(|node| node.element_children()).collect();
    }
    !level.is_empty()
}

fn make_links_absolute(document: &Document, url: &Url) {
    let base = document.select("base[href]").attr("href").and_then(|href| url.join(&href).ok());
    let base = base.as_ref().unwrap_or(url);
    for (selector, name) in [("a[href]", "href"), ("img[src]", "src")] {
        for node in document.select(selector).nodes() {
            match node.attr(name).and_then(|link| base.join(&link).ok()) {
                Some(link) if link.scheme() != "javascript" => node.set_attr(name, link.as_str()),
                _ => node.remove_attr(name),
            }
        }
    }
}
