// Prints, in hex, each line of its input as Spring's default RedisTemplate would name a key.

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

public class JavaNames {
  public static void main(String[] arguments) throws IOException {
    for (String name : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
      var bytes = new ByteArrayOutputStream();
      try (var out = new ObjectOutputStream(bytes)) {
        out.writeObject(name);
      }
      System.out.println(HexFormat.of().formatHex(bytes.toByteArray()));
    }
  }
}
