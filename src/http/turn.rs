//! A whole request's turn on a worker, and the time that it has left to wait and to work.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tf2cfn::Cancel;
use tokio::sync::{OwnedSemaphorePermit, oneshot};

use super::admission::Share;
use super::{Problem, ProblemCause, Service, observe};

pub(super) struct Turn<'s> {
    service: &'s Service,
    /// The place and the worker. The work shares them, so they are free only when it has stopped.
    permits: Arc<[OwnedSemaphorePermit; 2]>,
    waited: Duration,
    worked: Duration,
}

impl<'s> Turn<'s> {
    pub(super) async fn take(service: &'s Service) -> Result<Self, Problem> {
        let (place, arrived) = (service.admission.place()?, Instant::now());
        let worker = service.admission.worker(service.settings.timeouts.queue).await?;
        let permits = Arc::new([place, worker]);
        Ok(Self { service, permits, waited: arrived.elapsed(), worked: Duration::ZERO })
    }

    pub(super) async fn share(&mut self, bytes: usize) -> Result<Share, Problem> {
        let patience = self.service.settings.timeouts.queue.saturating_sub(self.waited);
        let asked = Instant::now();
        let share = self.service.admission.share(bytes, patience).await;
        self.waited += asked.elapsed();
        share
    }

    pub(super) async fn run<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Cancel, &dyn Fn() -> bool) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let (limit, started) = (self.service.settings.timeouts.conversion, Instant::now());
        let permits = Arc::clone(&self.permits);
        let outcome =
            run_blocking(limit.saturating_sub(self.worked), move |cancel, is_abandoned| {
                let _held = permits;
                work(cancel, is_abandoned)
            });
        let outcome = outcome.await;
        self.worked += started.elapsed();
        outcome.unwrap_or_else(|| {
            let detail = format!(
                "The conversion took longer than {limit:?}. Convert a part with `target`, or raise \
                 the limit with --conversion-timeout or TF2CFN_CONVERSION_TIMEOUT."
            );
            Err(Problem::new(ProblemCause::ConversionTimeout, detail))
        })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        observe::waited(self.waited);
    }
}

/// Runs work off the async threads. A time-out cancels it and gives `None`. Dropping the future
/// cancels it too, which is what happens when the client goes away.
async fn run_blocking<T: Send + 'static>(
    patience: Duration,
    work: impl FnOnce(&Cancel, &dyn Fn() -> bool) -> Result<T, Problem> + Send + 'static,
) -> Option<Result<T, Problem>> {
    let cancel = Cancel::new();
    let _guard = CancelOnDrop(cancel.clone());
    let (sender, receiver) = oneshot::channel();
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || {
        let outcome = span.in_scope(|| work(&cancel, &|| sender.is_closed()));
        sender.send(outcome).ok();
    });
    let outcome = tokio::time::timeout(patience, receiver).await.ok()?;
    Some(outcome.unwrap_or_else(|_| Err(Problem::panicked())))
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[cfg(test)]
mod tests {
    use tf2cfn::{ErrorCode, Input, Limits, Options};

    use super::*;
    use crate::http::openapi;

    const LONG: Duration = Duration::from_mins(1);

    /// Work that converts until the library refuses, and then says why.
    fn until_refused(
        why: oneshot::Sender<ErrorCode>,
    ) -> impl FnOnce(&Cancel, &dyn Fn() -> bool) -> Result<(), Problem> {
        move |cancel, is_abandoned| {
            let plan = openapi::example_plan().to_string();
            let input = Input::new(plan.as_bytes());
            let once =
                || tf2cfn::convert(&input, &Options::default(), &Limits::default(), cancel).err();
            let error = std::iter::repeat_with(once).flatten().find(|_| is_abandoned()).unwrap();
            why.send(error.code).unwrap();
            Ok(())
        }
    }

    #[tokio::test]
    async fn a_time_out_stops_the_work() {
        let (why, stopped) = oneshot::channel();
        assert!(run_blocking(Duration::from_millis(10), until_refused(why)).await.is_none());
        assert_eq!(stopped.await, Ok(ErrorCode::Cancelled));
    }

    #[tokio::test]
    async fn dropping_the_request_stops_the_work() {
        let (why, stopped) = oneshot::channel();
        let request = run_blocking(LONG, until_refused(why));
        assert!(tokio::time::timeout(Duration::from_millis(10), request).await.is_err());
        assert_eq!(stopped.await, Ok(ErrorCode::Cancelled));
    }

    #[tokio::test]
    async fn a_panic_costs_one_request() {
        let problem =
            run_blocking::<()>(LONG, |_, _| panic!("hunter2")).await.unwrap().unwrap_err();
        assert_eq!(problem.code, "internal");
        assert!(!problem.detail.contains("hunter2"));
        assert_eq!(run_blocking(LONG, |_, _| Ok(7)).await.unwrap().unwrap(), 7);
    }
}
