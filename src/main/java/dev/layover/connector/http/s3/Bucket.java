package dev.layover.connector.http.s3;

import static java.util.Objects.requireNonNullElse;

import dev.layover.connector.http.ServerAccess;
import dev.layover.connector.http.StorageUrl;
import dev.layover.run.RefusedException;
import dev.layover.run.StoppedException;
import dev.layover.spi.Endpoint;
import dev.layover.spi.tree.TreePaths;
import dev.layover.text.Messages;
import java.net.URI;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import javax.net.ssl.TrustManager;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * A client for a prefix in a bucket. Its server and credentials are the connection's: nothing comes
 * from the environment, from {@code ~/.aws} or from a machine's role.
 *
 * @param prefix with no slash at either end
 */
record Bucket(S3Client client, String name, String prefix, String place, Endpoint endpoint) {
  private static final int MAX_ATTEMPTS = 6;

  /** Connects, and throws a {@link RefusedException} unless the bucket can be listed. */
  static Bucket open(Endpoint endpoint, StorageUrl url, String folder) {
    boolean isAmazon = url.scheme().equals("s3");
    String path =
        TreePaths.join(isAmazon ? TreePaths.join(url.host(), url.path()) : url.path(), folder);
    String name = StringUtils.substringBefore(path, "/");
    String region =
        endpoint
            .option(S3Connector.REGION)
            .orElse(url.options().getOrDefault("region", "us-east-1"));
    String fault =
        !name.matches("[\\w.-]+") || (!isAmazon && url.path().isEmpty())
            ? "names no bucket. For a server of your own, write it as s3+https://HOST:PORT/BUCKET/PREFIX"
            : !region.matches("[\\w-]+")
                ? "has a region that is not one word, such as eu-west-2"
                : !Set.of("region").containsAll(url.options().keySet())
                    ? "has an option other than \"region\". For a server of your own, write it as s3+https://HOST:PORT/BUCKET/PREFIX"
                    : null;
    if (fault != null) {
      throw new RefusedException("The connection \"" + endpoint.name() + "\" " + fault + ".");
    }
    URI server =
        isAmazon
            ? URI.create(
                "https://s3." + region + ".amazonaws.com" + (region.startsWith("cn-") ? ".cn" : ""))
            : url.server();
    Bucket bucket =
        new Bucket(
            clientOf(endpoint, url, server, region),
            name,
            StringUtils.substringAfter(path, "/"),
            (isAmazon ? "s3:/" : server) + "/" + path,
            endpoint);
    try {
      bucket.client.listObjectsV2(
          request ->
              request
                  .bucket(name)
                  .prefix(bucket.keyOfFolder(""))
                  .delimiter("/")
                  .maxKeys(1)
                  .encodingType(EncodingType.URL));
      return bucket;
    } catch (SdkException e) {
      bucket.client.close();
      throw new RefusedException(
          "Cannot open \""
              + endpoint.name()
              + "\" at "
              + bucket.place
              + ": "
              + reasonOf(e)
              + "\n"
              + adviceOn(e, url, region),
          e);
    }
  }

  String keyOf(String path) {
    return prefix.isEmpty() ? path : prefix + "/" + path;
  }

  String keyOfFolder(String folder) {
    return keyOf(folder.isEmpty() ? "" : folder + "/");
  }

  String pathOf(String key) {
    return TreePaths.below(prefix, key);
  }

  /** Runs calls, and stops the command if they fail after the client's own retries. */
  <T> T call(Supplier<T> work) {
    try {
      return work.get();
    } catch (SdkException e) {
      throw new StoppedException(
          "\""
              + endpoint.name()
              + "\" failed: "
              + reasonOf(e)
              + "\nCheck the server and the connection's rights, and run the command again.",
          e);
    }
  }

  /** Returns whether a failure is one object's, and not the server's or the login's. */
  static boolean isOfObject(S3Exception e) {
    return e.statusCode() >= 400
        && e.statusCode() < 500
        && !e.isThrottlingException()
        && !reasonOf(e)
            .matches(
                "(?s)\\d+ (ExpiredToken|InvalidToken|InvalidAccessKeyId|SignatureDoesNotMatch|NoSuchBucket|RequestTime).*");
  }

  static String reasonOf(SdkException e) {
    return e instanceof S3Exception answer
        ? (answer.statusCode()
                + " "
                + requireNonNullElse(answer.awsErrorDetails().errorCode(), "")
                + " "
                + Messages.brief(
                    requireNonNullElse(answer.awsErrorDetails().errorMessage(), ""), 200))
            .strip()
        : requireNonNullElse(ExceptionUtils.getRootCause(e).getMessage(), "no reply");
  }

  private static String adviceOn(SdkException e, StorageUrl url, String region) {
    if (!(e instanceof S3Exception answer)) {
      return "Check the host and the port. For a certificate of your own authority, add \"ca_file: PATH\".";
    }
    Optional<String> actual =
        answer
            .awsErrorDetails()
            .sdkHttpResponse()
            .firstMatchingHeader("x-amz-bucket-region")
            .filter(other -> !other.equals(region));
    if (actual.isPresent()) {
      return "The bucket is in another region. End the URL with ?region=" + actual.get();
    }
    return answer.statusCode() == 404
        ? "Check the bucket's name. Layover creates no bucket."
        : url.user() == null
            ? "Give the access key as the connection's user, and the secret key as its password. Layover takes neither from the environment."
            : "Check the access key (user), the secret key (password) and the region, and that they may list the bucket.";
  }

  /**
   * Not every server takes the SDK's newer checksums or chunked bodies. Each upload has Content-MD5
   * instead.
   */
  private static S3Client clientOf(Endpoint endpoint, StorageUrl url, URI server, String region) {
    return S3Client.builder()
        .endpointOverride(server)
        .region(Region.of(region))
        .forcePathStyle(!url.scheme().equals("s3"))
        .dualstackEnabled(false)
        .fipsEnabled(false)
        .defaultsMode(DefaultsMode.STANDARD)
        .credentialsProvider(credentialsOf(endpoint, url))
        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
        .serviceConfiguration(
            settings -> settings.chunkedEncodingEnabled(false).expectContinueEnabled(false))
        .overrideConfiguration(
            settings ->
                settings
                    .defaultProfileFile(ProfileFile.aggregator().build())
                    .retryStrategy(
                        AwsRetryStrategy.standardRetryStrategy().toBuilder()
                            .maxAttempts(MAX_ATTEMPTS)
                            .build()))
        .httpClientBuilder(httpClientOf(ServerAccess.of(endpoint, server)))
        .build();
  }

  private static Apache5HttpClient.Builder httpClientOf(ServerAccess access) {
    ProxyConfiguration.Builder proxy =
        ProxyConfiguration.builder().useEnvironmentVariableValues(false);
    access.proxy().ifPresent(proxy::endpoint);
    if (!access.proxyLogin().isEmpty()) {
      proxy.username(access.proxyLogin().get(0)).password(access.proxyLogin().get(1));
    }
    return Apache5HttpClient.builder()
        .maxConnections(ServerAccess.MAX_CONNECTIONS)
        .connectionTimeout(ServerAccess.CONNECT_TIMEOUT)
        .socketTimeout(ServerAccess.READ_TIMEOUT)
        .proxyConfiguration(proxy.build())
        .tlsTrustManagersProvider(
            access.trust().isEmpty() ? null : () -> access.trust().toArray(TrustManager[]::new));
  }

  private static AwsCredentialsProvider credentialsOf(Endpoint endpoint, StorageUrl url) {
    if (url.user() == null && url.password() == null) {
      return AnonymousCredentialsProvider.create();
    } else if (StringUtils.isAnyBlank(url.user(), url.password())) {
      throw new RefusedException(
          "The connection \""
              + endpoint.name()
              + "\" needs both keys.\nGive the access key as its user, and the secret key as its password.");
    }
    Optional<String> token = endpoint.option(S3Connector.SESSION_TOKEN);
    return StaticCredentialsProvider.create(
        token.isPresent()
            ? AwsSessionCredentials.create(url.user(), url.password(), token.get())
            : AwsBasicCredentials.create(url.user(), url.password()));
  }
}
