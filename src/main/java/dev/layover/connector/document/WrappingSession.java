package dev.layover.connector.document;

import dev.layover.spi.Session;

/**
 * The base of a session that reads and writes through a database's session, and shares its
 * transaction.
 */
abstract class WrappingSession implements Session {
  final Session session;

  WrappingSession(Session session) {
    this.session = session;
  }

  @Override
  public String transactionId() {
    return session.transactionId();
  }

  @Override
  public void commit() {
    session.commit();
  }

  @Override
  public void rollback() {
    session.rollback();
  }

  @Override
  public TransactionStatus statusOf(String transactionId) {
    return session.statusOf(transactionId);
  }

  @Override
  public void close() {
    session.close();
  }
}
