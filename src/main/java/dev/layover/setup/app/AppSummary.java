package dev.layover.setup.app;

import static java.util.Objects.requireNonNull;

import dev.layover.project.app.ApiDefinitionReader;
import dev.layover.project.app.Application;
import dev.layover.project.app.TableDefaults;
import dev.layover.run.RefusedException;
import dev.layover.spi.app.TableDefinition;
import dev.layover.text.Messages;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What an application's definition covers.
 *
 * @param reads the model's tables that it has as a source
 * @param writes those that it takes as a destination
 * @param extra the fields that are no columns of the model, each as TABLE.FIELD
 * @param losses what it cannot take, each with the reason
 */
public record AppSummary(
    String type,
    String title,
    String model,
    List<String> reads,
    List<String> writes,
    List<String> extra,
    List<String> prepare,
    Map<String, String> losses) {
  /** Reads and checks a definition. A variable with no default gets its own name as its value. */
  public static AppSummary of(String type, Path base) {
    if (!Application.isNamedBy(type)) {
      throw new RefusedException(
          "There is no application \""
              + type
              + "\". "
              + Messages.suggest(type, Application.SHIPPED)
              + "\nName one of your own by its folder, as in ./"
              + type);
    }
    Application bare = Application.read(type, base);
    Map<String, String> variables = new HashMap<>(bare.variables());
    bare.root()
        .entriesOf("variables")
        .forEach(variable -> variables.putIfAbsent(variable.name(), variable.name()));
    Application application =
        new Application(bare.type(), bare.folder(), bare.root(), bare.model(), variables);
    TableDefaults.Side side =
        new TableDefaults.Side(
            type,
            application,
            application.describesCalls() ? ApiDefinitionReader.read(application) : null);
    Set<String> tables = application.model().tables().keySet();
    Map<String, String> losses = new LinkedHashMap<>();
    application
        .root()
        .entriesOf("losses")
        .forEach(
            loss -> losses.put(loss.name(), (loss.isMap() ? loss.get("reason") : loss).text()));
    return new AppSummary(
        application.type(),
        application.title(),
        application.model().name(),
        tables.stream().filter(side::reads).toList(),
        tables.stream().filter(side::takes).toList(),
        extraFields(side),
        application.preparations(true),
        losses);
  }

  private static List<String> extraFields(TableDefaults.Side side) {
    List<String> extra = new ArrayList<>();
    for (TableDefinition table :
        side.api() == null ? List.<TableDefinition>of() : side.api().tables().values()) {
      Set<String> columns =
          requireNonNull(side.application().model().tables().get(table.name())).types().keySet();
      table.fields().stream()
          .filter(field -> !columns.contains(field.name()))
          .forEach(field -> extra.add(table.name() + "." + field.name()));
    }
    return extra;
  }
}
