//! Each subcommand as a call to the library.

use super::args::{Cli, Command, Findings, Format, Job, Method, Ordered, Phi, Sides};
use super::failure::{Failure, Result};
use super::file_args::SampleFiles;
use super::input::Input;
use super::report::{Output, Report, Style, provenance};
use super::{explain, outputs, series, tables};
use crate::measures::{information_of_sides, test_of_sides};
use crate::{
    Bhattacharyya, ChiSquared, CrossEntropy, Error, Estimate, Estimator, Expression, Hellinger,
    HenzePenrose, Jeffreys, JensenShannon, Kl, L2, MAIN_DIVERGENCES, OneSample, Overlap, Renyi,
    RenyiEntropy, TestSummary, TotalVariation, Triangular, Tsallis, TsallisEntropy, TwoSample,
    theory,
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
        let Self { estimator, style } = self;
        // The arms that give no estimates return their own output.
        let report = match command {
            Command::Entropy {
                order,
                tsallis,
                job,
            } => match tsallis {
                true => self.one_sample(&TsallisEntropy::new(order)?, &job),
                false => self.one_sample(&RenyiEntropy::new(order)?, &job),
            },
            Command::CrossEntropy(job) => self.two_sample(&CrossEntropy, &job),
            Command::Kl(job) => self.two_sample(&Kl, &job),
            Command::Jeffreys(job) => self.two_sample(&Jeffreys, &job),
            Command::Renyi(Ordered { order, job }) => self.two_sample(&Renyi::new(order)?, &job),
            Command::Tsallis(Ordered { order, job }) => {
                self.two_sample(&Tsallis::new(order)?, &job)
            }
            Command::Js(job) => self.two_sample(&JensenShannon, &job),
            Command::Hellinger(job) => self.two_sample(&Hellinger, &job),
            Command::Bhattacharyya(job) => self.two_sample(&Bhattacharyya, &job),
            Command::Chi2(job) => self.two_sample(&ChiSquared, &job),
            Command::Triangular(job) => self.two_sample(&Triangular, &job),
            Command::Tv(job) => self.two_sample(&TotalVariation, &job),
            Command::Overlap(job) => self.two_sample(&Overlap, &job),
            Command::L2(job) => self.two_sample(&L2, &job),
            Command::HenzePenrose { prior, job } => {
                let divergence = HenzePenrose::new(prior)?;
                let report = self.two_sample(&divergence, &job)?;
                Ok(report.with_bayes_error(&divergence))
            }
            Command::Custom {
                phi,
                unchecked,
                job,
            } => self.custom(&phi, unchecked, &job),
            Command::Compare { samples, format } => self.compare(&samples, format),
            Command::Mi {
                sides,
                lag,
                findings,
            } => match lag {
                Some(lags) => series::information(estimator, &sides, &lags.0, &findings),
                None => self.information(&sides, &findings),
            },
            Command::Te(request) => series::transfer(estimator, &request),
            Command::Ais(request) => series::storage(estimator, &request),
            Command::TotalCorrelation { samples, format } => {
                self.total_correlation(&samples, format)
            }
            Command::TestEqual {
                samples,
                permutations,
            } => {
                return self.test_equal(&samples, permutations.permutations);
            }
            Command::TestIndependent {
                sides,
                permutations,
            } => {
                return self.test_independent(&sides, permutations.permutations);
            }
            Command::Rank { request, given } => {
                return tables::rank(estimator, &request, given.as_ref(), *style);
            }
            Command::Select { request, most } => {
                return tables::select(estimator, &request, most, *style);
            }
            Command::Matrix { request, given } => {
                return tables::matrix(estimator, &request, given.as_ref(), *style);
            }
            Command::Drift(request) => return tables::drift(estimator, &request, *style),
            Command::Explain(request) => return Ok(explain::explain(&request, style.json)?.into()),
            Command::Completions { shell } => return Ok(completions(shell).into()),
        }?;
        Ok(report.print(*style).into())
    }

    fn one_sample(&self, functional: &dyn OneSample, job: &Job) -> Result<Report> {
        self.job(job, 1, |estimator, input| {
            estimator.one_sample(functional, &input.samples[0])
        })
    }

    fn two_sample(&self, functional: &dyn TwoSample, job: &Job) -> Result<Report> {
        self.job(job, 2, |estimator, input| {
            let x = &input.samples[0];
            match &input.ln_g {
                Some(ln_g) => estimator.against_values(functional, x, ln_g),
                None => estimator.two_sample(functional, x, &input.samples[1]),
            }
        })
    }

    fn custom(&self, phi: &Phi, unchecked: bool, job: &Job) -> Result<Report> {
        let expression = Expression::unchecked(&phi.phi, phi.beta)?;
        if let (theory::Growth::Refuted(error), false) = (expression.growth(), unchecked) {
            return Err(Failure::usage(format!(
                "{error}\n--unchecked estimates it anyway"
            )));
        }
        let report = match expression.samples() {
            1 => self.one_sample(&expression, job),
            _ => self.two_sample(&expression, job),
        }?;
        let warning = expression.remark(job.method.into()).filter(|_| !unchecked);
        Ok(report.with_warning(warning))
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
        let input = Input::samples(&job.samples, samples, job.ln_g.as_deref())?;
        let estimator = input
            .named(&self.estimator)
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

    fn compare(&self, files: &SampleFiles, format: Format) -> Result<Report> {
        let input = Input::samples(files, 2, None)?;
        let estimator = input.named(&self.estimator);
        let estimates =
            estimator.compare(&MAIN_DIVERGENCES, &input.samples[0], &input.samples[1])?;
        Report::new(estimates, &input, format)
    }

    fn total_correlation(&self, files: &SampleFiles, format: Format) -> Result<Report> {
        let input = Input::samples(files, 1, None)?;
        let estimator = input.named(&self.estimator);
        let estimate = estimator.total_correlation(&input.samples[0])?;
        Report::new(vec![estimate], &input, format)
    }

    fn information(&self, sides: &Sides, findings: &Findings) -> Result<Report> {
        if findings.plot.is_some() {
            return Err(Failure::usage(
                "--plot shows the information at each lag, so it needs --lag",
            ));
        }
        outputs::check(std::slice::from_ref(&sides.file.path), &findings.rows)?;
        let input = Input::sides(sides)?;
        let estimator = input.named(&self.estimator);
        let keeping_rows = estimator.clone().contributions(findings.rows.is_some());
        let estimate = information_of_sides(&keeping_rows, &input.samples)?;
        let tests = match findings.permutations {
            Some(count) => vec![test_of_sides(&estimator, &input.samples, count)?.test],
            None => Vec::new(),
        };
        let report = Report::new(vec![estimate], &input, findings.format)?.with_tests(tests);
        report.write(&input, findings.rows.as_deref(), None)?;
        Ok(report)
    }

    fn test_equal(&self, files: &SampleFiles, permutations: usize) -> Result<Output> {
        let input = Input::samples(files, 2, None)?;
        let estimator = input.named(&self.estimator);
        let test = estimator.test_equal(&input.samples[0], &input.samples[1], permutations)?;
        let summary = TestSummary::of_equality(test, provenance(&input));
        Ok(self.style.test(&summary).into())
    }

    fn test_independent(&self, sides: &Sides, permutations: usize) -> Result<Output> {
        let input = Input::sides(sides)?;
        let estimator = input.named(&self.estimator);
        let mut summary = test_of_sides(&estimator, &input.samples, permutations)?;
        summary.provenance = provenance(&input);
        Ok(self.style.test(&summary).into())
    }
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "nnfunc", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
