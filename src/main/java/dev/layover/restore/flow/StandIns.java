package dev.layover.restore.flow;

import static dev.layover.text.Words.count;
import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.Codes;
import dev.layover.connector.Column;
import dev.layover.connector.Fold;
import dev.layover.connector.Kind;
import dev.layover.connector.Rejection;
import dev.layover.connector.Session;
import dev.layover.mapping.Fit;
import dev.layover.mapping.Term;
import dev.layover.project.Value;
import dev.layover.project.ValueSpec;
import dev.layover.text.Words;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;

/**
 * Reaches the destinations for a check, in which a lookup with {@code on_miss: create} creates
 * nothing. Each record that it would create gets a value that stands in for the real one, so that
 * its rows can be tested further. One thread at a time.
 */
public final class StandIns implements Surroundings.Asker {
  private final Surroundings.Asker destinations;
  private final Map<List<String>, Integer> numbers = new HashMap<>();
  private final Set<String> tables = new TreeSet<>();
  private final Map<Long, Set<Term>> invented = new HashMap<>();

  public StandIns(Surroundings.Asker destinations) {
    this.destinations = destinations;
  }

  @Override
  public <T> T ask(String destination, Function<Session, T> work) {
    return destinations.ask(destination, work);
  }

  /** The tables in which lookups would create records. */
  public Set<String> tables() {
    return tables;
  }

  /** Whether a row's term rests on a value that only the destination could give. */
  public boolean isInvented(long rowId, Term term) {
    return invented.containsKey(rowId)
        && (invented.get(rowId).contains(term)
            || term.uses().stream().anyMatch(used -> isInvented(rowId, used)));
  }

  /** Forgets the rows of the last chunk. */
  public void nextChunk() {
    invented.clear();
  }

  /** Gives values to the rows for which a lookup found no record. */
  void fill(Term term, Term.Search search, List<Passage> chunk) {
    if (search.onMiss() != ValueSpec.OnMiss.CREATE) {
      return;
    }
    Column by = search.target().fields().get(0).column();
    String table = search.target().table().shortName();
    for (Passage passage : chunk) {
      Value sought = passage.get(term.uses().get(0));
      if (!passage.isLive()
          || passage.get(term).text() != null
          || requireNonNullElse(sought.text(), "").isEmpty()) {
        continue;
      }
      String key = Fit.any(sought, by);

      tables.add(table);
      if (by.type().kind() == Kind.TEXT
          && key.stripTrailing().codePoints().count() > by.type().length()) {
        passage.stop(
            new Rejection(
                Codes.LOOKUP_FAILED,
                term.label()
                    + " cannot create a record of "
                    + table
                    + " for a value longer than "
                    + count(by.type().length(), "character")
                    + ": \""
                    + Words.brief(key, 100)
                    + "\""));
        continue;
      }
      int given = search.target().fieldNames().indexOf(search.take().name());
      if (given >= 0) {
        passage.put(term, given == 0 ? sought : new Value("text", search.with().get(given - 1)));
      } else if (search.take().filled() != Column.Filled.NEVER) {
        String alike =
            search.ignoreCase() || by.folds().contains(Fold.CASE)
                ? key.toLowerCase(Locale.ROOT)
                : key;
        passage.put(
            term,
            invent(
                search.take(),
                numbers.computeIfAbsent(List.of(table, by.name(), alike), same -> numbers.size())));
        invented.computeIfAbsent(passage.row.rowId(), same -> new HashSet<>()).add(term);
      }
    }
  }

  /** Far from any value that the column is likely to hold. */
  private static Value invent(Column column, int number) {
    Kind kind = column.type().intended();
    if (kind.isNumber()) {
      return new Value("int8", Integer.toString(Integer.MAX_VALUE - number));
    }
    return kind == Kind.UUID || kind == Kind.TEXT
        ? new Value("text", new UUID(0, number).toString())
        : Value.NULL;
  }
}
