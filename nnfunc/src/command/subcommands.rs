//! Each subcommand as a call to the library.

use super::args::{Cli, Command, Findings, Job, Method, SampleFiles, Sides};
use super::failure::{Failure, Result};
use super::input::Input;
use super::report::{Output, Report, Style, provenance};
use super::{explain, outputs, series, tables};
use crate::{
    Bhattacharyya, ChiSquared, CrossEntropy, Error, Estimate, Estimator, Expression, Hellinger,
    HenzePenrose, Jeffreys, JensenShannon, Kl, L2, MAIN_DIVERGENCES, OneSample, Overlap, Renyi,
    RenyiEntropy, Test, TestSummary, TotalVariation, Triangular, Tsallis, TsallisEntropy,
    TwoSample, theory,
};
use clap::CommandFactory;
use indicatif::{ProgressBar, ProgressStyle};
use std::ops::ControlFlow;
use std::time::Duration;

/// Work that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(700);

pub(super) fn run(cli: Cli) -> Result<Output> {
    if let Some(threads) = cli.threads {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(usize::from(threads.get()).min(1024));
        pool.use_current_thread()
            .build_global()
            .map_err(Failure::usage)?;
    }
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")
        .map_err(Failure::usage)?;
    let bar = ProgressBar::new(1000).with_style(style);
    let shown = bar.clone();
    let estimator = Estimator::new().seed(cli.seed).progress(move |share| {
        if shown.elapsed() > PATIENCE {
            // Threads report a little out of order, and a second estimate starts again.
            let position = (1000.0 * share) as u64;
            if position > shown.position() || position + 900 < shown.position() {
                shown.set_position(position);
            }
        }
        ControlFlow::Continue(())
    });
    let output = Session {
        estimator,
        style: Style {
            json: cli.json,
            verbose: cli.verbose,
        },
    }
    .run(cli.command);
    bar.finish_and_clear();
    output
}

struct Session {
    estimator: Estimator,
    style: Style,
}

impl Session {
    fn run(&self, command: Command) -> Result<Output> {
        let two = |functional: &dyn TwoSample, job: &Job| {
            Ok(self.two_sample(functional, job)?.print(self.style))
        };
        let text = match command {
            Command::Entropy {
                order,
                tsallis: false,
                job,
            } => Ok(self
                .one_sample(&RenyiEntropy::new(order)?, &job)?
                .print(self.style)),
            Command::Entropy {
                order,
                tsallis: true,
                job,
            } => Ok(self
                .one_sample(&TsallisEntropy::new(order)?, &job)?
                .print(self.style)),
            Command::CrossEntropy(job) => two(&CrossEntropy, &job),
            Command::Kl(job) => two(&Kl, &job),
            Command::Jeffreys(job) => two(&Jeffreys, &job),
            Command::Renyi(ordered) => two(&Renyi::new(ordered.order)?, &ordered.job),
            Command::Tsallis(ordered) => two(&Tsallis::new(ordered.order)?, &ordered.job),
            Command::Js(job) => two(&JensenShannon, &job),
            Command::Hellinger(job) => two(&Hellinger, &job),
            Command::Bhattacharyya(job) => two(&Bhattacharyya, &job),
            Command::Chi2(job) => two(&ChiSquared, &job),
            Command::Triangular(job) => two(&Triangular, &job),
            Command::Tv(job) => two(&TotalVariation, &job),
            Command::Overlap(job) => two(&Overlap, &job),
            Command::L2(job) => two(&L2, &job),
            Command::HenzePenrose { prior, job } => {
                let divergence = HenzePenrose::new(prior)?;
                Ok(self
                    .two_sample(&divergence, &job)?
                    .with_bayes_error(&divergence)
                    .print(self.style))
            }
            Command::Custom {
                phi,
                unchecked,
                job,
            } => {
                let expression = Expression::unchecked(&phi.phi, phi.beta)?;
                if let (theory::Growth::Refuted(error), false) = (expression.growth(), unchecked) {
                    return Err(Failure::usage(format!(
                        "{error}\n--unchecked estimates it anyway"
                    )));
                }
                self.custom(&expression, unchecked, &job)
            }
            Command::Compare { samples, format } => {
                let (input, estimator) = self.read(&samples, 2, None)?;
                let estimates = estimator.compare(
                    &MAIN_DIVERGENCES,
                    &input.samples[0].table,
                    &input.samples[1].table,
                )?;
                Ok(Report::new(estimates, &input, format)?.print(self.style))
            }
            Command::Mi {
                sides,
                lag,
                findings,
            } => Ok(match lag {
                Some(lags) => series::information(&self.estimator, &sides, &lags.0, &findings),
                None => self.information(&sides, &findings),
            }?
            .print(self.style)),
            Command::Te(request) => {
                Ok(series::transfer(&self.estimator, &request)?.print(self.style))
            }
            Command::Ais(request) => {
                Ok(series::storage(&self.estimator, &request)?.print(self.style))
            }
            Command::TotalCorrelation { samples, format } => {
                let (input, estimator) = self.read(&samples, 1, None)?;
                Ok(Report::new(
                    vec![estimator.total_correlation(&input.samples[0].table)?],
                    &input,
                    format,
                )?
                .print(self.style))
            }
            Command::TestEqual {
                samples,
                permutations,
            } => {
                let (input, estimator) = self.read(&samples, 2, None)?;
                let test = estimator.test_equal(
                    &input.samples[0].table,
                    &input.samples[1].table,
                    permutations.permutations,
                )?;
                Ok(self
                    .style
                    .test(&TestSummary::of_equality(test, provenance(&input))))
            }
            Command::TestIndependent {
                sides,
                permutations,
            } => {
                let input = Input::sides(&sides)?;
                let test = self.test_independent(&input, permutations.permutations)?;
                let is_conditional = input.samples.len() > 2;
                let summary =
                    TestSummary::of_independence(test, is_conditional, provenance(&input));
                Ok(self.style.test(&summary))
            }
            Command::Rank { request, given } => {
                return tables::rank(&self.estimator, &request, given.as_ref(), self.style);
            }
            Command::Select { request, most } => {
                return tables::select(&self.estimator, &request, most, self.style);
            }
            Command::Matrix { request, given } => {
                return tables::matrix(&self.estimator, &request, given.as_ref(), self.style);
            }
            Command::Drift(request) => return tables::drift(&self.estimator, &request, self.style),
            Command::Explain(request) => explain::explain(&request, self.style.json),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "nnfunc", &mut script);
                Ok(String::from_utf8_lossy(&script).into_owned())
            }
        };
        text.map(Output::from)
    }

    fn read(
        &self,
        files: &SampleFiles,
        samples: usize,
        ln_g: Option<&str>,
    ) -> Result<(Input, Estimator)> {
        let input = Input::samples(files, samples, ln_g)?;
        let estimator = self.estimator.clone().column_names(&input.names);
        Ok((input, estimator))
    }

    fn one_sample(&self, functional: &dyn OneSample, job: &Job) -> Result<Report> {
        self.job(job, 1, |estimator, input| {
            estimator.one_sample(functional, &input.samples[0].table)
        })
    }

    fn two_sample(&self, functional: &dyn TwoSample, job: &Job) -> Result<Report> {
        self.job(job, 2, |estimator, input| {
            let x = &input.samples[0].table;
            match &input.ln_g {
                Some(ln_g) => estimator.against_values(functional, x, ln_g),
                None => estimator.two_sample(functional, x, &input.samples[1].table),
            }
        })
    }

    fn custom(&self, expression: &Expression, unchecked: bool, job: &Job) -> Result<String> {
        let report = if expression.samples() == 1 {
            self.one_sample(expression, job)
        } else {
            self.two_sample(expression, job)
        }?;
        let warning = expression.remark(job.method.into()).filter(|_| !unchecked);
        Ok(report.with_warning(warning).print(self.style))
    }

    fn job(
        &self,
        job: &Job,
        samples: usize,
        estimate: impl Fn(&Estimator, &Input) -> std::result::Result<Estimate, Error>,
    ) -> Result<Report> {
        if job.plot.is_some() && job.method != Method::Auto {
            return Err(Failure::usage(
                "--plot shows the extrapolation of the default method, so it cannot go with --method",
            ));
        }
        outputs::check(&job.samples.files, job.rows.iter().chain(&job.plot))?;
        let (input, estimator) = self.read(&job.samples, samples, job.ln_g.as_deref())?;
        let estimator = estimator
            .lowest_rank_share(job.lowest_rank_share)
            .contributions(job.rows.is_some())
            .method(job.method.into());
        let estimator = match job.k[..] {
            [] => estimator,
            [k] => estimator.k(k),
            [in_x, in_y] if samples == 2 => estimator.k_each(in_x, in_y),
            _ => {
                return Err(Failure::usage(
                    "--k takes one number, or one for each sample",
                ));
            }
        };
        let report = Report::new(vec![estimate(&estimator, &input)?], &input, job.format)?;
        report.write(&input, job.rows.as_deref(), job.plot.as_deref())?;
        Ok(report)
    }

    fn information(&self, sides: &Sides, findings: &Findings) -> Result<Report> {
        if findings.plot.is_some() {
            return Err(Failure::usage(
                "--plot shows the information at each lag, so it needs --lag",
            ));
        }
        outputs::check(std::slice::from_ref(&sides.file.path), &findings.rows)?;
        let input = Input::sides(sides)?;
        let estimator = self
            .estimator
            .clone()
            .contributions(findings.rows.is_some())
            .column_names(&input.names);
        let x = &input.samples[0].table;
        let y = &input.samples[1].table;
        let estimate = match input.samples.get(2) {
            Some(given) => estimator.conditional_information(x, y, &given.table),
            None => estimator.mutual_information(x, y),
        }?;
        let test = findings
            .permutations
            .map(|count| self.test_independent(&input, count));
        let tests = Vec::from_iter(test.transpose()?);
        let report = Report::new(vec![estimate], &input, findings.format)?.with_tests(tests);
        report.write(&input, findings.rows.as_deref(), None)?;
        Ok(report)
    }

    fn test_independent(&self, input: &Input, permutations: usize) -> Result<Test> {
        let estimator = self.estimator.clone().column_names(&input.names);
        let x = &input.samples[0].table;
        let y = &input.samples[1].table;
        Ok(match input.samples.get(2) {
            Some(given) => estimator.test_independent_given(x, y, &given.table, permutations),
            None => estimator.test_independent(x, y, permutations),
        }?)
    }
}
