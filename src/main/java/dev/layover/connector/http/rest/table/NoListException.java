package dev.layover.connector.http.rest.table;

import dev.layover.connector.http.ApiResponse;

/** Thrown when a list's first page says that the list does not exist or may not be read. */
public final class NoListException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient ApiResponse response;

  NoListException(ApiResponse response) {
    super(response.summary(), null, false, false);
    this.response = response;
  }

  public ApiResponse response() {
    return response;
  }
}
