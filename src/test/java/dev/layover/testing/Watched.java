package dev.layover.testing;

import dev.layover.cli.Main;
import dev.layover.spi.Connector;
import dev.layover.spi.Connectors;
import dev.layover.spi.Destination;
import dev.layover.spi.Session;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Wraps the real connectors so that a test can observe, or interfere with, every call to a
 * destination's session.
 */
public final class Watched {
  /** Intercepts a call to a session. {@code call} makes the real call and returns its result. */
  public interface Watcher {
    Object on(String method, Object[] arguments, Supplier<Object> call);
  }

  private Watched() {}

  public static Connectors connectors(Watcher watcher) {
    return everyConnector(
        made ->
            made instanceof Destination destination
                ? wrap(
                    Destination.class,
                    destination,
                    (name, values, call) -> {
                      Object result = call.get();
                      return result instanceof Session session
                          ? wrap(Session.class, session, watcher)
                          : result;
                    })
                : made);
  }

  /** Returns the real connectors, with every result of theirs passed through a function. */
  public static Connectors everyConnector(UnaryOperator<Object> change) {
    Connectors real = Main.standardConnectors();
    return new Connectors(
        folder ->
            real.availableIn(folder).stream()
                .map(
                    connector ->
                        wrap(
                            Connector.class,
                            connector,
                            (method, arguments, call) -> change.apply(call.get())))
                .toList());
  }

  /**
   * Returns connectors that run an action just before, or just after, the nth call of a session's
   * method.
   */
  public static Connectors at(boolean after, String method, int nth, Runnable action) {
    if (Arrays.stream(Session.class.getMethods())
        .noneMatch(known -> known.getName().equals(method))) {
      throw new IllegalArgumentException("A session has no method " + method);
    }
    AtomicInteger calls = new AtomicInteger();
    return connectors(
        (name, arguments, call) -> {
          boolean now = name.equals(method) && calls.incrementAndGet() == nth;
          if (now && !after) {
            action.run();
          }
          Object result = call.get();
          if (now && after) {
            action.run();
          }
          return result;
        });
  }

  static <T> T wrap(Class<T> type, T real, Watcher watcher) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                watcher.on(
                    method.getName(),
                    arguments,
                    () -> {
                      try {
                        return method.invoke(real, arguments);
                      } catch (InvocationTargetException e) {
                        throw (RuntimeException) e.getCause();
                      } catch (IllegalAccessException e) {
                        throw new LinkageError(method.getName(), e);
                      }
                    })));
  }
}
