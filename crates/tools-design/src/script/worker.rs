//! The child process: QuickJS, with one function that leads out of it.

use std::{
    io::{self, Write},
    path::Path,
    time::Duration,
};

use oxc::{
    allocator::Allocator,
    codegen::Codegen,
    parser::Parser,
    semantic::SemanticBuilder,
    span::SourceType,
    transformer::{JsxOptions, JsxRuntime, TransformOptions, Transformer},
};
use rquickjs::{CatchResultExt, Context, Function, Promise, Runtime};

use super::{Job, Said, send};

const MEMORY: usize = 256 << 20;
const STACK: usize = 2 << 20;

/// Runs one script for the parent process, on the standard streams. See [`Options::script_worker`](crate::Options::script_worker).
pub fn run_script_worker() -> io::Result<()> {
    let job: Job = serde_json::from_str(&receive()?)?;
    // The parent ends us at the deadline. This is for when the parent has gone.
    std::thread::spawn(move || {
        std::thread::sleep(job.deadline + Duration::from_secs(5));
        std::process::exit(1)
    });
    let running = std::thread::Builder::new().stack_size(16 * STACK).spawn(move || match run(&job) {
        Ok(value) => writeln!(io::stdout(), "{{\"done\":{value}}}"),
        Err(reason) => send(&mut io::stdout(), &Said::Failed(reason)),
    });
    running?.join().map_err(|_| io::Error::other("the engine panicked"))?
}

fn receive() -> io::Result<String> {
    io::stdin().lines().next().unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()))
}

/// The result, as JSON.
fn run(job: &Job) -> Result<String, String> {
    let (prelude, source) = if job.is_jsx {
        (include_str!("jsx.js"), without_jsx(&job.source)?)
    } else {
        (include_str!("figma.js"), job.source.clone())
    };
    let runtime = Runtime::new().map_err(|error| error.to_string())?;
    runtime.set_memory_limit(MEMORY);
    runtime.set_max_stack_size(STACK);
    let ask = |line: String| {
        writeln!(io::stdout(), "{line}").and_then(|()| receive()).unwrap_or_else(|_| std::process::exit(1))
    };
    Context::full(&runtime).map_err(|error| error.to_string())?.with(|context| {
        let evaluate = || {
            context.eval::<(), _>(prelude)?;
            let run: Function<'_> = context.globals().get("run")?;
            run.call::<_, Promise<'_>>((source, Function::new(context.clone(), ask)?))?.finish::<String>()
        };
        evaluate().catch(&context).map_err(|error| match error {
            rquickjs::CaughtError::Error(rquickjs::Error::WouldBlock) => {
                "the script awaits something that never comes".into()
            }
            rquickjs::CaughtError::Exception(exception) => {
                format!(
                    "{}: {}",
                    exception.get::<_, String>("name").unwrap_or_default(),
                    exception.message().unwrap_or_default()
                )
            }
            rquickjs::CaughtError::Value(value) if value.is_null() => {
                format!("the script needs more than {} MiB", MEMORY >> 20)
            }
            rquickjs::CaughtError::Value(value) => format!(
                "the script threw {}",
                context
                    .json_stringify(value)
                    .ok()
                    .flatten()
                    .and_then(|text| text.to_string().ok())
                    .unwrap_or_default()
            ),
            rquickjs::CaughtError::Error(error) => error.to_string(),
        })
    })
}

/// A TSX expression, as the body of a JavaScript function that returns it.
fn without_jsx(expression: &str) -> Result<String, String> {
    let (allocator, source) =
        (Allocator::default(), format!("var __root = ({}\n);", expression.trim().trim_end_matches(';')));
    let mut parsed = Parser::new(&allocator, &source, SourceType::tsx()).parse();
    if let Some(problem) = parsed.diagnostics.first() {
        return Err(format!("the JSX is not valid: {problem}"));
    }
    let scoping = SemanticBuilder::new().build(&parsed.program).semantic.into_scoping();
    let jsx = JsxOptions {
        runtime: JsxRuntime::Classic,
        pragma: Some("__element".into()),
        pragma_frag: Some("Fragment".into()),
        ..JsxOptions::enable()
    };
    let options = TransformOptions { jsx, ..TransformOptions::default() };
    let transformed = Transformer::new(&allocator, Path::new("design.tsx"), &options)
        .build_with_scoping(scoping, &mut parsed.program);
    match transformed.diagnostics.first() {
        Some(problem) => Err(format!("the JSX is not valid: {problem}")),
        None => Ok(format!("{}\nreturn __root;", Codegen::new().build(&parsed.program).code)),
    }
}
