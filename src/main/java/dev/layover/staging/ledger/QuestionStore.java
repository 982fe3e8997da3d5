package dev.layover.staging.ledger;

import static dev.layover.staging.schema.ReviewTables.QUESTION;

import dev.layover.sql.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jooq.impl.DSL;

/** Stores what the rows of the workbooks for the client ask, in {@code layover.question}. */
public final class QuestionStore {
  private static final String SAVE =
      "insert into layover.question select * from unnest(?::text[], ?::text[]) on conflict (ref) do update set question = excluded.question";

  private final Sql sql;

  public QuestionStore(Sql sql) {
    this.sql = sql;
  }

  /** Saves questions as JSON by their references. Those of earlier workbooks stay. */
  public void save(Map<String, String> questions) {
    sql.execute(SAVE, List.copyOf(questions.keySet()), List.copyOf(questions.values()));
  }

  /** Returns the JSON of those of the references that are known. */
  public Map<String, String> find(Collection<String> refs) {
    return sql.dsl()
        .selectFrom(QUESTION)
        .where(QUESTION.ref.eq(DSL.any(refs.toArray(String[]::new))))
        .fetchMap(QUESTION.ref, QUESTION.question);
  }
}
