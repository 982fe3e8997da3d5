package dev.layover.connector.http;

import dev.layover.run.RefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Builds the TLS context for a connection that has a {@code ca_file:}. */
final class TrustedCertificates {
  private TrustedCertificates() {}

  /**
   * Returns a context that trusts the file's authorities and Java's own, because tokens and
   * downloads may come from public hosts.
   */
  static SSLContext context(Path file) {
    return context(managers(file));
  }

  /** With no managers, the context trusts Java's own authorities. */
  static SSLContext context(List<TrustManager> managers) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managers.isEmpty() ? null : managers.toArray(TrustManager[]::new), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static List<TrustManager> managers(Path file) {
    try (InputStream bytes = Files.newInputStream(file)) {
      List<Certificate> trusted =
          new ArrayList<>(CertificateFactory.getInstance("X.509").generateCertificates(bytes));
      if (trusted.isEmpty()) {
        throw new CertificateException("it is empty");
      }
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init((KeyStore) null);
      trusted.addAll(
          List.of(((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers()));
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (int i = 0; i < trusted.size(); i++) {
        store.setCertificateEntry(Integer.toString(i), trusted.get(i));
      }
      factory.init(store);
      return List.of(factory.getTrustManagers());
    } catch (IOException e) {
      throw new RefusedException(
          "Cannot read "
              + file
              + ", which \"ca_file:\" names.\nCheck the path. A relative one starts at the project's folder.",
          e);
    } catch (GeneralSecurityException e) {
      throw new RefusedException(
          file
              + ", which \"ca_file:\" names, has no certificate that can be read.\nIt needs the authority's certificates in PEM or DER form, and no key.",
          e);
    }
  }
}
