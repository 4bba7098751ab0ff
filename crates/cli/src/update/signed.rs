//! Updates a package from the release address that was built in.

use hermes_update::{Package, Source, THIS_VERSION};

use super::{DONE, is_agreed, package};
use crate::{Outcome, interruptible, output};

pub async fn update(source: &Source, package: Package, yes: bool) -> Outcome {
    let Some(release) = interruptible(source.check(&package)).await?? else {
        output::line(&format!("Hermes {THIS_VERSION} is the newest version."));
        return Ok(());
    };
    let name = format!("Hermes {}", release.version);
    let origin = package::describe(&package);
    output::line(&format!("{name} is available. This is {THIS_VERSION}, from {origin}."));
    if !release.notes.is_empty() {
        output::line(&format!("\n{}\n", output::inert(&release.notes)));
    }
    if matches!(package, Package::WindowsInstaller) {
        output::line("The installer stops the window, and a gateway that it started, at once.");
    }
    if !is_agreed(yes, "Install it now?", "Add --yes to install it.")? {
        return Ok(());
    }
    let download = source.download(release, package, output::download_progress(&name));
    interruptible(download).await??.install(package::privilege())?;
    output::line(DONE);
    Ok(())
}
