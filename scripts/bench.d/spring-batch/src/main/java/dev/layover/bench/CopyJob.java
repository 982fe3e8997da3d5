package dev.layover.bench;

import java.util.Collections;
import javax.sql.DataSource;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.Job;
import org.springframework.batch.core.JobExecution;
import org.springframework.batch.core.JobParameters;
import org.springframework.batch.core.Step;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.repository.support.ResourcelessJobRepository;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.item.database.builder.JdbcBatchItemWriterBuilder;
import org.springframework.batch.item.database.builder.JdbcCursorItemReaderBuilder;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;

/**
 * Copies the benchmark's tables under their own keys, and records nothing. Its argument is the
 * server's HOST:PORT.
 */
public final class CopyJob {
  private static final int CHUNK = 2_000;

  private final JobRepository repository = new ResourcelessJobRepository();
  private final String server;

  private CopyJob(String server) {
    this.server = server;
  }

  public static void main(String[] arguments) throws Exception {
    System.exit(new CopyJob(arguments[0]).run() == BatchStatus.COMPLETED ? 0 : 1);
  }

  private BatchStatus run() throws Exception {
    Job job =
        new JobBuilder("copy", repository)
            .start(step("contacts", 5))
            .next(step("matters", 6))
            .next(step("tasks", 7))
            .build();
    JobExecution execution = repository.createJobExecution("copy", new JobParameters());
    job.execute(execution);
    return execution.getStatus();
  }

  private Step step(String table, int columns) {
    DataSource destination = connect("destination?reWriteBatchedInserts=true");
    return new StepBuilder(table, repository)
        .<Object[], Object[]>chunk(CHUNK, new JdbcTransactionManager(destination))
        .reader(
            new JdbcCursorItemReaderBuilder<Object[]>()
                .name(table)
                .dataSource(connect("source"))
                .connectionAutoCommit(false)
                .fetchSize(CHUNK)
                .sql("select * from " + table)
                .rowMapper(
                    (row, number) -> {
                      Object[] values = new Object[columns];
                      for (int i = 0; i < columns; i++) {
                        values[i] = row.getObject(i + 1);
                      }
                      return values;
                    })
                .build())
        .writer(
            new JdbcBatchItemWriterBuilder<Object[]>()
                .dataSource(destination)
                .assertUpdates(false)
                .sql(
                    "insert into "
                        + table
                        + " values ("
                        + String.join(", ", Collections.nCopies(columns, "?"))
                        + ")")
                .itemPreparedStatementSetter(
                    (values, statement) -> {
                      for (int i = 0; i < columns; i++) {
                        statement.setObject(i + 1, values[i]);
                      }
                    })
                .build())
        .build();
  }

  private DataSource connect(String database) {
    return new SingleConnectionDataSource(
        "jdbc:postgresql://" + server + "/" + database,
        "layover",
        System.getenv("PGPASSWORD"),
        true);
  }
}
