//! One operation, as something to call.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::{HeaderValue, header};
use tokio::sync::OnceCell;
use toolyard_files::Root;
use toolyard_mcp::{
    Answer, Arguments, Call, Failure, Handler, Selection,
    model::{ContentBlock, Resource},
};
use toolyard_openapi::{Document, Operation, Request};

use crate::{
    answer::Wishes,
    files::{self, Destination},
    inputs::Inputs,
    route::Route,
};

/// Of an operation's description, tool search reads this much.
const SEARCHED_BYTES: usize = 400;

pub(crate) struct Endpoint {
    pub(crate) document: Arc<Document>,
    pub(crate) operation: Operation,
    pub(crate) route: Route,
    pub(crate) files: Option<Arc<Root>>,
    pub(crate) inputs: Inputs,
    /// The reference page, if there are pages.
    pub(crate) link: Option<Resource>,
    /// These two need the responses, which start-up does not parse.
    pub(crate) accept: OnceCell<HeaderValue>,
    pub(crate) page: OnceCell<String>,
}

impl Handler for Endpoint {
    fn adjust(&self, arguments: &mut Arguments) {
        self.inputs.adjust(arguments, &self.operation);
    }

    fn details(&self) -> String {
        let Operation { description, parameters, .. } = &self.operation;
        let description = description.as_deref().unwrap_or_default();
        let opening = &description[..description.floor_char_boundary(SEARCHED_BYTES)];
        let names = parameters.iter().map(|parameter| parameter.name.as_str());
        self.operation.tags().chain(names).chain([opening]).collect::<Vec<_>>().join(" ")
    }

    fn call(
        self: Arc<Self>,
        mut arguments: Arguments,
        call: Call,
    ) -> BoxFuture<'static, Result<Answer, Failure>> {
        Box::pin(async move {
            let [select, save_to] = self.inputs.take_own(&mut arguments);
            let selection = Selection::parse(&select.unwrap_or_default())?.or_else(|| call.take_selection());
            let destination =
                self.files.as_ref().zip(save_to).map(|(root, path)| Destination::new(root, &path));
            let wishes = Wishes { selection, destination: destination.transpose()?, ..Wishes::default() };
            let request = self.request(arguments).await?;
            let mut answer = self.route.call(request, self.operation.method.is_safe(), wishes, &call).await?;
            answer.content.extend(self.link.clone().map(ContentBlock::resource_link));
            Ok(answer)
        })
    }
}

impl Endpoint {
    async fn request(self: &Arc<Self>, arguments: Arguments) -> Result<Request, Failure> {
        let mut values = self.inputs.values(arguments, &self.operation)?;
        if let (Some(root), Some(body), Some(value)) = (&self.files, &self.operation.body, &mut values.body) {
            for input in body.files(value) {
                files::load(root, input).await?;
            }
        }
        let mut request = self.operation.request(&self.route.base, &values).map_err(Failure::invalid)?;
        let accept = self.once(&self.accept, |document, operation| {
            HeaderValue::try_from(document.accept(operation)).unwrap_or(HeaderValue::from_static("*/*"))
        });
        request.headers.entry(header::ACCEPT).or_insert(accept.await?.clone());
        Ok(request)
    }

    pub(crate) async fn page(self: &Arc<Self>) -> Result<&String, Failure> {
        self.once(&self.page, |document, operation| document.reader().page(operation)).await
    }

    /// Fills `cell` from the document, off the async threads, since that may parse or fetch.
    async fn once<'e, T: Send + 'static>(
        self: &Arc<Self>,
        cell: &'e OnceCell<T>,
        make: fn(&Document, &Operation) -> T,
    ) -> Result<&'e T, Failure> {
        let made = || {
            let endpoint = Arc::clone(self);
            tokio::task::spawn_blocking(move || make(&endpoint.document, &endpoint.operation))
        };
        Ok(cell.get_or_try_init(made).await?)
    }
}
