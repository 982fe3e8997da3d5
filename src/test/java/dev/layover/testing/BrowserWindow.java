package dev.layover.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.layover.project.yaml.TextFiles;
import dev.layover.text.Resources;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;

/**
 * A window of headless Chromium of a laptop's size, worked as a user would work it. It reaches only
 * loopback.
 */
public final class BrowserWindow implements AutoCloseable {
  private static final File DRIVER = new File("/usr/bin/chromedriver");

  /** Runs axe-core, and gives a line for each serious or critical fault. */
  private static final String AXE =
      """
      const done = arguments[0];
      axe.run({resultTypes: ['violations']}).then(result => done(result.violations
        .filter(fault => ['serious', 'critical'].includes(fault.impact))
        .map(fault => fault.id + ': ' + fault.nodes[0].html + ' ' + fault.nodes[0].failureSummary)));""";

  public final Path downloads = Scratch.folder();
  private final ChromeDriver driver;

  public BrowserWindow() {
    assumeTrue(
        DRIVER.canExecute() || "true".equals(System.getenv("CI")),
        "Chromium is not installed: apt-get install chromium chromium-driver");
    ChromeOptions options =
        new ChromeOptions()
            .setBinary("/usr/bin/chromium")
            .addArguments(
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1366,900",
                "--user-data-dir=" + Scratch.folder())
            .setExperimentalOption(
                "prefs", Map.of("download.default_directory", downloads.toString()));
    options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(DRIVER).build(), options);
    driver.manage().timeouts().scriptTimeout(Duration.ofMinutes(3));
  }

  public BrowserWindow open(URI page) {
    driver.get("about:blank");
    driver.get(page.toString());
    return settled();
  }

  /** Waits until nothing on the page says that it is loading. */
  public BrowserWindow settled() {
    patiently()
        .until(() -> driver.findElements(By.cssSelector(".loading, [aria-busy=true]")).isEmpty());
    return this;
  }

  /**
   * Presses the first button or link that has this text or label, within an open dialog if there is
   * one.
   */
  public BrowserWindow press(String name) {
    String wanted =
        "//*[self::button or self::a][normalize-space()=\"%s\" or @aria-label=\"%s\"][not(@aria-disabled or @disabled)]"
            .formatted(name, name);
    return click(By.xpath("//dialog" + wanted + " | //body[not(.//dialog)]" + wanted));
  }

  public BrowserWindow click(String selector) {
    return click(By.cssSelector(selector));
  }

  private BrowserWindow click(By wanted) {
    patiently()
        .alias("a click on " + wanted)
        .untilAsserted(() -> driver.findElement(wanted).click());
    return this;
  }

  /** Types into an element in place of what it has. */
  public BrowserWindow fill(String selector, CharSequence... keys) {
    patiently()
        .alias("typing into " + selector)
        .untilAsserted(
            () ->
                driver
                    .findElement(By.cssSelector(selector))
                    .sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE));
    return type(keys);
  }

  /** Chooses the option of a list that has this text. */
  public BrowserWindow choose(String option) {
    return click(
        By.xpath(
            "(//dialog//option | //body[not(.//dialog)]//option)[normalize-space()=\"%s\"]"
                .formatted(option)));
  }

  /** Types wherever the focus is. */
  public BrowserWindow type(CharSequence... keys) {
    for (CharSequence each : keys) {
      driver.switchTo().activeElement().sendKeys(each);
    }
    return this;
  }

  /** Presses Tab until an element has the focus, and fails if it is never reached. */
  public BrowserWindow tabTo(String selector) {
    for (int presses = 0;
        !Boolean.TRUE.equals(
            script("return document.activeElement.matches(arguments[0])", selector));
        presses++) {
      assertThat(presses).as("presses of Tab to reach " + selector).isLessThan(150);
      type(Keys.TAB);
    }
    return this;
  }

  /** Returns what an element shows, with single spaces. */
  public String text(String selector) {
    return StringUtils.normalizeSpace(
        driver.findElement(By.cssSelector(selector)).getDomProperty("innerText"));
  }

  /** Waits until the page shows all of these. */
  public BrowserWindow shows(String... parts) {
    return showsIn("body", parts);
  }

  public BrowserWindow showsIn(String selector, String... parts) {
    patiently()
        .untilAsserted(() -> assertThat(text(selector)).as(() -> text("body")).contains(parts));
    return this;
  }

  public BrowserWindow lacks(String selector) {
    patiently()
        .untilAsserted(() -> assertThat(driver.findElements(By.cssSelector(selector))).isEmpty());
    return this;
  }

  /** Waits for a download, and returns its text. */
  public String downloaded(String name) {
    patiently().until(() -> Files.size(downloads.resolve(name)) > 0);
    return TextFiles.read(downloads.resolve(name));
  }

  public Object script(String code, Object... arguments) {
    return driver.executeScript(code, arguments);
  }

  public BrowserWindow inScheme(String scheme) {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    return this;
  }

  public List<String> accessibilityFaults() {
    script(Resources.read("axe.min.js"));
    return ((List<?>) driver.executeAsyncScript(AXE)).stream().map(String::valueOf).toList();
  }

  /** Fails on a serious fault of accessibility, or on a page that is wider than the window. */
  public BrowserWindow isAccessible() {
    assertThat(accessibilityFaults()).as(driver.getTitle()).isEmpty();
    assertThat(script("return document.documentElement.scrollWidth <= innerWidth"))
        .as("fits the window: " + driver.getTitle())
        .isEqualTo(true);
    return this;
  }

  /**
   * Fails if a script has thrown, or the content security policy has blocked anything, since this
   * was last called.
   */
  public void requireNoErrors() {
    assertThat(driver.manage().logs().get("browser").getAll().stream().map(LogEntry::getMessage))
        .allMatch(line -> line.matches(".*(status of 422|ERR_CONNECTION).*"));
  }

  private static ConditionFactory patiently() {
    return await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .ignoreExceptionsMatching(e -> e instanceof WebDriverException || e instanceof IOException);
  }

  @Override
  public void close() {
    driver.quit();
  }
}
