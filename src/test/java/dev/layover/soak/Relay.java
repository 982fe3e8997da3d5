package dev.layover.soak;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/**
 * Stands between Layover and a destination on loopback, and acts at a chosen commit or writing
 * call.
 */
final class Relay {
  private static final Pattern WRITE =
      Pattern.compile("(?i)(?<![a-z_])commit(?![a-z_])|^(POST|PATCH|DELETE) ");

  /** One connection. */
  final class Link {
    private final Socket client;
    private final Socket server;
    private volatile boolean losesReply;

    private Link(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }

    void cut() {
      IOUtils.closeQuietly(client);
      IOUtils.closeQuietly(server);
      links.remove(this);
    }

    void cutAtReply() {
      losesReply = true;
    }
  }

  private final ServerSocket listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicInteger countdown = new AtomicInteger();
  private volatile Consumer<Link> action;
  private volatile boolean down;

  Relay(int port) {
    try {
      listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    new Thread(() -> serve(port)).start();
  }

  int port() {
    return listener.getLocalPort();
  }

  /** The action runs before the nth write from now is passed on. With 0, it never does. */
  void at(int nth, Consumer<Link> then) {
    action = then;
    countdown.set(nth);
  }

  /** Lets no connection through while the work lasts. */
  void downDuring(Runnable work) {
    down = true;
    links.forEach(Link::cut);
    work.run();
    down = false;
  }

  private void serve(int port) {
    while (!listener.isClosed()) {
      Socket client = null;
      try {
        client = listener.accept();
        Link link = new Link(client, new Socket(InetAddress.getLoopbackAddress(), port));
        links.add(link);
        new Thread(() -> pump(link, true)).start();
        new Thread(() -> pump(link, false)).start();
      } catch (IOException refused) {
        IOUtils.closeQuietly(client);
      }
    }
  }

  private void pump(Link link, boolean outward) {
    byte[] bytes = new byte[1 << 16];
    try {
      Socket to = outward ? link.server : link.client;
      to.setTcpNoDelay(true);
      InputStream from = (outward ? link.client : link.server).getInputStream();
      for (int n = from.read(bytes);
          n > 0 && !down && (outward || !link.losesReply);
          n = from.read(bytes)) {
        if (outward
            && WRITE.matcher(new String(bytes, 0, n, StandardCharsets.ISO_8859_1)).find()
            && countdown.decrementAndGet() == 0) {
          action.accept(link);
        }
        to.getOutputStream().write(bytes, 0, n);
      }
      link.cut();
    } catch (IOException cutElsewhere) {
      link.cut();
    }
  }
}
