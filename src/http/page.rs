//! The pages for people, embedded in the binary: the converter at `/` and the API's viewer at
//! `/docs`.

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;

use super::{Problem, Service};

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src \
                           'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
                           frame-ancestors 'none'; require-trusted-types-for 'script'";

/// Swagger UI sets styles inline and draws with data URLs.
const VIEWER_POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' \
                             data:; base-uri 'none'; frame-ancestors 'none'";

/// Swagger UI has no setting for its page's title.
const VIEWER_TITLE: &str = "<title>Swagger UI</title>";
const API_TITLE: &str = "<title>tf2cfn: the API</title>";

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

/// A row of [`ASSETS`], for a file in `assets/`.
macro_rules! asset {
    ($name:literal, $media_type:expr) => {
        ($name, $media_type, include_bytes!(concat!("assets/", $name)))
    };
}

/// Each file of the page, with its media type.
const ASSETS: &[(&str, &str, &[u8])] = &[
    asset!("app.js", SCRIPT),
    asset!("changes.js", SCRIPT),
    asset!("client.js", SCRIPT),
    asset!("conversion.js", SCRIPT),
    asset!("detail.js", SCRIPT),
    asset!("dom.js", SCRIPT),
    asset!("files.js", SCRIPT),
    asset!("folder.js", SCRIPT),
    asset!("graph.js", SCRIPT),
    asset!("groups.js", SCRIPT),
    asset!("hcl.js", SCRIPT),
    asset!("history.js", SCRIPT),
    asset!("import.js", SCRIPT),
    asset!("kinds.js", SCRIPT),
    asset!("layout.js", SCRIPT),
    asset!("links.js", SCRIPT),
    asset!("model.js", SCRIPT),
    asset!("offers.js", SCRIPT),
    asset!("options.js", SCRIPT),
    asset!("picks.js", SCRIPT),
    asset!("resources.js", SCRIPT),
    asset!("result.js", SCRIPT),
    asset!("source-tree.js", SCRIPT),
    asset!("source.js", SCRIPT),
    asset!("stacks.js", SCRIPT),
    asset!("status.js", SCRIPT),
    asset!("tar.js", SCRIPT),
    asset!("template.js", SCRIPT),
    asset!("token.js", SCRIPT),
    asset!("verdict.js", SCRIPT),
    asset!("wiring.js", SCRIPT),
    asset!("zip.js", SCRIPT),
    asset!("page.css", STYLE),
    asset!("result.css", STYLE),
    asset!("icon.svg", "image/svg+xml"),
    ("sample.tfplan", "application/zip", include_bytes!("../../examples/orders-api/plan.tfplan")),
];

type FileName = Result<Path<String>, PathRejection>;

pub(super) fn routes() -> Router<Arc<Service>> {
    let headers =
        [(CONTENT_TYPE, "text/html; charset=utf-8"), (CONTENT_SECURITY_POLICY, PAGE_POLICY)];
    Router::new()
        .route("/", get((headers, include_str!("assets/index.html"))))
        .route(
            "/assets/{file}",
            get(async |name: FileName| asset(&name.map_err(|_| Problem::not_found())?)),
        )
        .route("/docs", get(Redirect::permanent("docs/")))
        .route("/docs/", get(async || viewer("")))
        .route(
            "/docs/{file}",
            get(async |name: FileName| viewer(&name.map_err(|_| Problem::not_found())?)),
        )
}

fn asset(name: &str) -> Result<Response, Problem> {
    let (_, media_type, bytes) =
        ASSETS.iter().find(|(known, ..)| *known == name).ok_or_else(Problem::not_found)?;
    Ok(([(CONTENT_TYPE, *media_type)], *bytes).into_response())
}

fn viewer(name: &str) -> Result<Response, Problem> {
    // A debug build reads the viewer from disk, where a name must not be a path.
    if name.contains(['/', '\\']) {
        return Err(Problem::not_found());
    }
    let config =
        utoipa_swagger_ui::Config::from("../openapi.json").validator_url("none").use_base_layout();
    let file = utoipa_swagger_ui::serve(name, Arc::new(config))
        .ok()
        .flatten()
        .ok_or_else(Problem::not_found)?;
    let headers =
        [(CONTENT_TYPE, file.content_type), (CONTENT_SECURITY_POLICY, VIEWER_POLICY.to_owned())];
    if matches!(name, "" | "index.html") {
        let page = String::from_utf8_lossy(&file.bytes).replace(VIEWER_TITLE, API_TITLE);
        return Ok((headers, page).into_response());
    }
    Ok((headers, file.bytes).into_response())
}
