package dev.layover.connector.jdbc.sqlserver;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Collection;
import javax.net.ssl.X509TrustManager;

/**
 * Trusts a server only if it shows the very certificate that is in a file, whatever name that has.
 * The driver makes it, by its class's name.
 */
public final class PinnedCertificate implements X509TrustManager {
  static final String OTHER = "its certificate is not the one that serverCertificate names";
  static final String UNREADABLE = "the file that serverCertificate names holds no certificate";

  private final Path file;

  public PinnedCertificate(String file) {
    this.file = Path.of(file);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String keyExchange)
      throws CertificateException {
    Collection<? extends Certificate> trusted;
    try (InputStream in = Files.newInputStream(file)) {
      trusted = CertificateFactory.getInstance("X.509").generateCertificates(in);
    } catch (IOException | CertificateException e) {
      throw new CertificateException(UNREADABLE, e);
    }
    if (!trusted.contains(chain[0])) {
      throw new CertificateException(trusted.isEmpty() ? UNREADABLE : OTHER);
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String keyExchange)
      throws CertificateException {
    throw new CertificateException("Only servers are trusted");
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }
}
