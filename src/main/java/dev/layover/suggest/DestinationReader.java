package dev.layover.suggest;

import dev.layover.project.Project;
import dev.layover.project.ValueSpec;
import dev.layover.run.RefusedException;
import dev.layover.setup.app.Samples;
import dev.layover.spi.Connectors;
import dev.layover.spi.Destination;
import dev.layover.spi.Source;
import dev.layover.spi.app.Choices;
import dev.layover.spi.schema.Column;
import dev.layover.spi.schema.Constraints;
import dev.layover.spi.schema.Table;
import dev.layover.sql.SqlFailure;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads what a destination allows and what it already holds. It never writes. */
public final class DestinationReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DestinationReader.class);

  private final Destination destination;
  private final Supplier<Source> opener;
  private final Map<String, Constraints> constraints = new HashMap<>();
  private final Map<String, Samples.Sample> samples = new HashMap<>();
  private @Nullable Source source;

  /** The caller keeps {@code destination}, which must be the connection of this name. */
  public DestinationReader(
      Project project, Connectors connectors, String name, Destination destination) {
    this.destination = destination;
    opener = () -> connectors.source(project.endpoint(name));
  }

  public Destination destination() {
    return destination;
  }

  /** Returns a table's first records, and refuses a table that cannot be read. */
  public Samples.Sample records(Table table, long limit) {
    if (source == null) {
      source = opener.get();
    }
    Table readable =
        source
            .find(table.shortName())
            .orElseThrow(
                () ->
                    new RefusedException(
                        "The destination's "
                            + table.shortName()
                            + " cannot be read. Check the rights of its user."));
    return Samples.read(source, readable, limit);
  }

  /** Returns a few records as evidence, or none if the user may not read them. */
  Samples.Sample sample(Table table) {
    return samples.computeIfAbsent(
        table.fullName(),
        name -> {
          try {
            return constraintsOf(table).isEmpty()
                ? Samples.Sample.NONE
                : records(table, AllowedValues.MOST_RECORDS + 1);
          } catch (RefusedException | SqlFailure e) {
            LOG.info("The records of {} cannot be read", name, e);
            return Samples.Sample.NONE;
          }
        });
  }

  Constraints constraintsOf(Table table) {
    return constraints.computeIfAbsent(
        table.fullName(),
        name -> {
          try {
            return destination.writeRules().constraints(table);
          } catch (RefusedException | SqlFailure e) {
            LOG.info("The constraints of {} cannot be read", name, e);
            return Constraints.unknown();
          }
        });
  }

  /**
   * Returns the values that a column takes, if it has a list. For a foreign key they name the other
   * table's records.
   */
  public Optional<AllowedValues> allowed(Table table, Column column) {
    Optional<Table> parent = parentOf(table, column.name());
    if (parent.isPresent()) {
      return AllowedValues.ofRecords(parent.get(), sample(parent.get()));
    }
    return listedValues(table, column);
  }

  /** Returns the values that a column's own list, type or check allows. It reads no record. */
  public Optional<AllowedValues> listedValues(Table table, Column column) {
    List<Choices.Choice> choices =
        destination instanceof Choices lists
            ? lists.choices(table).getOrDefault(column.name(), List.of())
            : List.of();
    Map<String, String> labels = new LinkedHashMap<>();
    choices.forEach(choice -> labels.put(choice.value(), choice.label()));
    return labels.isEmpty()
        ? AllowedValues.ofConstraints(constraintsOf(table), column)
        : Optional.of(new AllowedValues(labels, null));
  }

  /** Returns the values that a lookup in the destination can find, if they are few. */
  public Optional<AllowedValues> allowed(ValueSpec.Lookup lookup) {
    return destination
        .find(lookup.table())
        .filter(table -> !lookup.staged() && lookup.onMiss() == ValueSpec.OnMiss.REJECT)
        .map(this::sample)
        .filter(records -> records.rows().size() <= AllowedValues.MOST_RECORDS)
        .map(
            records ->
                records.values(lookup.by()).stream().filter(value -> !value.isBlank()).toList())
        .filter(values -> !values.isEmpty())
        .map(AllowedValues::of);
  }

  /** Returns the table that a column alone refers to. */
  Optional<Table> parentOf(Table table, String column) {
    return table.foreignKeys().stream()
        .filter(key -> key.columns().equals(List.of(column)))
        .findFirst()
        .flatMap(key -> destination.find(key.table()));
  }

  @Override
  public void close() {
    if (source != null) {
      source.close();
    }
  }
}
