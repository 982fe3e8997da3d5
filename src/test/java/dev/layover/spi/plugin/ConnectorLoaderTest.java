package dev.layover.spi.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.layover.run.RefusedException;
import dev.layover.spi.Connector;
import dev.layover.testing.Scratch;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;

class ConnectorLoaderTest {
  private final Path project = Scratch.folder();

  @Test
  void theBuiltInConnectorsComeInTheirOrderOfPrecedence() {
    assertThat(ConnectorLoader.availableIn(project))
        .extracting(connector -> connector.getClass().getSimpleName().replace("Connector", ""))
        .containsExactly(
            "Postgres",
            "MariaDb",
            "SqlServer",
            "Sqlite",
            "Jdbc",
            "Folder",
            "S3",
            "WebDav",
            "Rest",
            "ServiceNow",
            "Jira",
            "File");
  }

  @Test
  void findingThemLoadsNoDriver() throws IOException, ReflectiveOperationException {
    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    List<String> loaded = new ArrayList<>();
    try (URLClassLoader fresh =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            loaded.add(name);
            return super.findClass(name);
          }
        }) {
      fresh
          .loadClass(ConnectorLoader.class.getName())
          .getMethod("availableIn", Path.class)
          .invoke(null, project);
    }

    assertThat(loaded)
        .anyMatch(name -> name.endsWith(".SqlServerConnector"))
        .allMatch(name -> name.startsWith("dev.layover.") || name.startsWith("org.slf4j."));
  }

  @Test
  void aDamagedJarIsNamed() throws IOException {
    Files.writeString(plugin("broken.jar"), "<html>Sign in to download</html>");

    assertThatThrownBy(() -> ConnectorLoader.availableIn(project))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("Cannot load the plugin", "broken.jar", "or remove it");
  }

  @Test
  void soIsAConnectorThatItsJarLacks() throws IOException {
    jar("META-INF/services/" + Connector.class.getName(), "com.example.Absent");

    assertThatThrownBy(() -> ConnectorLoader.availableIn(project))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll(project.resolve("plugins").toString(), "com.example.Absent");
  }

  @Test
  void librariesAndOtherFilesAddNoConnector() throws IOException {
    jar("library.txt", "");
    Files.writeString(plugin("README.txt"), "text");
    Files.writeString(plugin("._plugin.jar"), "resource fork");

    assertThat(ConnectorLoader.availableIn(project))
        .isEqualTo(ConnectorLoader.availableIn(Scratch.folder()));
  }

  private Path plugin(String name) throws IOException {
    return Files.createDirectories(project.resolve("plugins")).resolve(name);
  }

  private void jar(String entry, String text) throws IOException {
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(plugin("plugin.jar")))) {
      out.putNextEntry(new JarEntry(entry));
      out.write(text.getBytes(UTF_8));
    }
  }
}
