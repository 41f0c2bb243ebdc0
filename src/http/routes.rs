//! The routes, their small handlers, and the layers around them.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::Serialize;
use tf2cfn::ResourceType;
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{NotForContentType, Predicate, SizeAbove};
use tower_http::cors::CorsLayer;
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Problem, ProblemCause, Service, auth, convert, observe, openapi, page, problem};

pub(super) fn router(service: &Arc<Service>) -> io::Result<Router> {
    let document = Bytes::from(openapi_document()?);
    let worth_compressing =
        SizeAbove::new(1024).and(NotForContentType::const_new("application/zip"));
    let mut router = Router::from(guarded())
        .route_layer(from_fn_with_state(Arc::clone(service), auth::require))
        .merge(open())
        .route("/openapi.json", get(([(header::CONTENT_TYPE, "application/json")], document)))
        .merge(page::routes())
        .fallback(async || Problem::not_found())
        .method_not_allowed_fallback(async || {
            Problem::new(
                ProblemCause::MethodNotAllowed,
                "This route does not take this method. See the Allow header.",
            )
        })
        .layer(CatchPanicLayer::custom(|_| Problem::panicked().into_response()));
    if !service.settings.cors_origins.is_empty() {
        router = router.layer(cors(&service.settings.cors_origins));
    }
    Ok(router
        .layer(
            CompressionLayer::new()
                .quality(CompressionLevel::Fastest)
                .compress_when(worth_compressing),
        )
        .layer(from_fn_with_state(Arc::clone(service), common_headers))
        .layer(from_fn(observe::record))
        .with_state(Arc::clone(service)))
}

/// The OpenAPI document, made from the same lists as the router.
pub(crate) fn openapi_document() -> io::Result<String> {
    let document =
        OpenApiRouter::with_openapi(openapi::ApiDocument::openapi()).merge(guarded()).merge(open());
    Ok(document.into_openapi().to_pretty_json()? + "\n")
}

/// The routes that need a token, if there are any tokens.
fn guarded() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new().routes(routes!(convert::convert)).routes(routes!(resource_types))
}

fn open() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new().routes(routes!(healthz)).routes(routes!(readyz)).routes(routes!(metrics))
}

fn cors(origins: &[HeaderValue]) -> CorsLayer {
    CorsLayer::new()
        .allow_origin(origins.to_vec())
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([
            header::AUTHORIZATION,
            header::CONTENT_TYPE,
            header::CONTENT_ENCODING,
            observe::REQUEST_ID,
        ])
        .expose_headers([header::RETRY_AFTER, header::CONTENT_DISPOSITION, observe::REQUEST_ID])
        .max_age(Duration::from_mins(10))
}

async fn common_headers(
    State(service): State<Arc<Service>>,
    request: Request,
    next: Next,
) -> Response {
    let has_body = !request.body().is_end_stream();
    let mut response = next.run(request).await;
    // A refusal may leave the body unread, and then the connection cannot carry another request.
    let must_close = service.is_stopping() || has_body && !response.status().is_success();
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    let nothing = HeaderValue::from_static("default-src 'none'; frame-ancestors 'none'");
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(nothing);
    if must_close {
        headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// The Terraform types that the catalog knows.
#[derive(Serialize, ToSchema)]
struct ResourceTypes {
    /// In order of name.
    resource_types: Vec<ResourceType>,
}

/// List the Terraform types, and how each is converted
#[utoipa::path(
    get,
    path = "/v1/resource-types",
    tag = "conversion",
    responses(
        (
            status = 200, description = "The types.",
            body = ResourceTypes, example = openapi::example_resource_types,
        ),
        (
            status = 401, description = "The token is missing or wrong.",
            body = Problem, content_type = problem::MEDIA_TYPE,
        ),
    ),
    security((), ("bearer" = [])),
)]
async fn resource_types() -> Result<Response, Problem> {
    // Listing them reads every rule and schema, so it is done once, and off the async threads.
    static JSON: tokio::sync::OnceCell<Bytes> = tokio::sync::OnceCell::const_new();
    let list =
        || serde_json::to_vec(&ResourceTypes { resource_types: tf2cfn::resource_types() }).ok();
    let json = JSON.get_or_try_init(async || {
        tokio::task::spawn_blocking(list)
            .await
            .ok()
            .flatten()
            .map(Bytes::from)
            .ok_or_else(Problem::panicked)
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], json.await?.clone()).into_response())
}

/// A probe's answer.
#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
    /// The version of tf2cfn.
    version: &'static str,
}

const HEALTHY: Health = Health { status: "ok", version: env!("CARGO_PKG_VERSION") };

/// Check that the process is alive
#[utoipa::path(get, path = "/healthz", tag = "operations", responses(
    (status = 200, description = "It is.", body = Health),
))]
async fn healthz() -> Json<Health> {
    Json(HEALTHY)
}

/// Check that the process wants traffic
#[utoipa::path(get, path = "/readyz", tag = "operations", responses(
    (status = 200, description = "It does.", body = Health),
    (status = 503, description = "It is shutting down.", body = Problem,
     content_type = problem::MEDIA_TYPE),
))]
async fn readyz(State(service): State<Arc<Service>>) -> Result<Json<Health>, Problem> {
    if service.is_stopping() { Err(Problem::shutting_down()) } else { Ok(Json(HEALTHY)) }
}

/// Read the Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "operations", responses(
    (status = 200, description = "The text exposition format.", body = String,
     content_type = "text/plain"),
))]
async fn metrics(State(service): State<Arc<Service>>) -> impl IntoResponse {
    observe::in_use(&service.admission.usage());
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], service.metrics.render())
}
