package dev.layover.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.layover.cli.Main;
import dev.layover.testing.Extended;
import dev.layover.testing.Scratch;
import dev.layover.testing.Spawned;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * Staging where paths are not in UTF-8, as on Windows. A Latin-1 locale stands in for its code
 * page.
 */
@Extended
class CodePageTest {
  @Test
  void startsAndStopsUnderAPathWithLettersBeyondAscii() {
    // These tests' own Java cannot spell such a name, so a shell makes it, enters it and removes
    // it.
    String script =
        """
        set -e
        localedef -f ISO-8859-1 -i de_DE "$PWD/latin1"
        export LOCPATH=$PWD LC_ALL=latin1
        home=$PWD/$'J\\374rgen'
        mkdir "$home"
        trap 'set +e; "$@" db stop; rm -rf "$home"' EXIT
        cd "$home"
        export XDG_CACHE_HOME=$home/cache
        echo connections: > layover.yml
        "$@" sql "select current_setting('server_encoding') || ascii(upper(chr(252))) as said"
        "$@" db stop
        test ! -e .layover/staging/postmaster.pid""";
    ProcessBuilder shell =
        new ProcessBuilder(
            "bash",
            "-c",
            script,
            "bash",
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName());
    assumeTrue(
        "true".equals(System.getenv("CI"))
            || Files.exists(Path.of("/usr/share/i18n/locales/de_DE")),
        "Debian has the sources of locales in its package locales");
    assertThat(new Spawned(shell.directory(Scratch.folder().toFile())).finish().expect(0).out())
        .contains("UTF8220", "Stopped");
  }
}
