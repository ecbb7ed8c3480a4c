//! Spans for profilers. Without the `tracing` feature they compile to nothing.

/// Opens a span that lasts to the end of the enclosing block.
macro_rules! span {
    ($name:literal, $($field:ident = $value:expr),*) => {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!(target: "sgl", $name, $($field = $value),*).entered();
    };
}

pub(crate) use span;

/// Keeps `work` inside the current span, on whichever thread it runs.
#[inline]
pub fn in_current_span(work: impl FnOnce() + Send) -> impl FnOnce() + Send {
    #[cfg(feature = "tracing")]
    let span = tracing::Span::current();
    move || {
        #[cfg(feature = "tracing")]
        let _span = span.entered();
        work();
    }
}
