//! The OpenAPI description, put together from the routes themselves.

use std::sync::Arc;

use axum::Router;
use axum::http::Method;
use bytes::Bytes;
use hexshard_protocol::Refusal;
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme};
use utoipa::openapi::{Content, Ref, Required, ResponseBuilder, SecurityRequirement, Tag};
use utoipa::{OpenApi, PartialSchema};
use utoipa_axum::router::OpenApiRouter;

use super::strict::StrictRoutes;
use crate::context::Context;

pub(super) type Routes = OpenApiRouter<Arc<Context>>;

/// Routes that share a heading and the credentials that open them.
pub(super) struct Group {
    pub(super) tag: &'static str,
    pub(super) credentials: &'static [&'static str],
    /// Called one group at a time: each has its own copies of the schemas, and together they take megabytes.
    pub(super) routes: fn() -> Routes,
}

/// As JSON.
#[derive(Clone)]
pub(super) struct Description(pub(super) Bytes);

const CREDENTIALS: [(&str, &str); 3] = [
    ("player", "A player's login token"),
    ("server", "The server key, or one issued for a zone or world"),
    ("admin", "The admin key"),
];

#[derive(OpenApi)]
#[openapi(
    info(title = "Hexshard", description = "Accounts, worlds, joining, the server API and administration."),
    components(schemas(Refusal))
)]
struct Frame;

pub(super) fn describe(groups: Vec<Group>) -> (Router<Arc<Context>>, Description, StrictRoutes) {
    let mut strict_routes = StrictRoutes::default();
    let (mut all, mut tags) = (Routes::with_openapi(Frame::openapi()), Vec::<Tag>::new());
    for Group { tag, credentials, routes } in groups {
        let mut routes = routes();
        for (route, path) in &mut routes.get_openapi_mut().paths.paths {
            path.get.iter_mut().for_each(|operation| complete(operation, tag, credentials));
            let writes = [
                (Method::POST, &mut path.post),
                (Method::PUT, &mut path.put),
                (Method::PATCH, &mut path.patch),
                (Method::DELETE, &mut path.delete),
            ];
            for (method, operation) in writes {
                let Some(operation) = operation else { continue };
                complete(operation, tag, credentials);
                accept_retry_key(operation);
                if !credentials.contains(&"server") {
                    strict_routes.add(method, route, operation);
                }
            }
        }
        all = all.merge(routes);
        if tags.iter().all(|known| known.name != tag) {
            tags.push(Tag::new(tag));
        }
    }
    let (router, mut api) = all.split_for_parts();
    api.tags = Some(tags);
    for (name, description) in CREDENTIALS {
        let scheme = HttpBuilder::new().scheme(HttpAuthScheme::Bearer).description(Some(description)).build();
        api.components.get_or_insert_default().add_security_scheme(name, SecurityScheme::Http(scheme));
    }
    let json = api.to_pretty_json().expect("the description is plain data") + "\n";
    (router, Description(json.into()), strict_routes)
}

fn complete(operation: &mut Operation, tag: &str, credentials: &[&str]) {
    operation.tags = Some(vec![tag.into()]);
    let requirement = |&name: &&str| SecurityRequirement::new(name, Vec::<String>::new());
    operation.security = Some(credentials.iter().map(requirement).collect());
    let responses = &mut operation.responses.responses;
    if let Some(utoipa::openapi::RefOr::T(success)) = responses.get_mut("200")
        && success.description.is_empty()
    {
        success.description = "Done".into();
    }
    let refusal = Content::new(Some(Ref::from_schema_name("Refusal")));
    let refused = ResponseBuilder::new().description("Refused").content("application/json", refusal);
    responses.insert("default".into(), refused.build().into());
}

fn accept_retry_key(operation: &mut Operation) {
    let key = ParameterBuilder::new()
        .name("Idempotency-Key")
        .parameter_in(ParameterIn::Header)
        .required(Required::False)
        .description(Some("Makes a retry harmless"))
        .schema(Some(String::schema()));
    operation.parameters.get_or_insert_default().push(key.build());
}
