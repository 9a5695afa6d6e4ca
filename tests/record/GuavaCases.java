// Records Guava's answers. It is in Guava's package because the 32-bit strategy is not public.
//   javac -encoding UTF-8 -cp /usr/share/java/guava.jar -d target/java tests/record/GuavaCases.java
//   java -cp /usr/share/java/guava.jar:target/java com.google.common.hash.GuavaCases
package com.google.common.hash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;

public class GuavaCases {
  static final List<String> ITEMS = new ArrayList<>(List.of("1001", "user:42", "é", "签到", "用户:一二三四", "😀 streak"));

  static String quoted(List<String> items) {
    return items.stream().map(item -> '"' + item + '"').collect(joining(", ", "[", "]"));
  }

  static String filterCase(String scheme, BloomFilterStrategies strategy, int capacity, double rate) throws IOException {
    BloomFilter<CharSequence> filter = BloomFilter.create(Funnels.stringFunnel(UTF_8), capacity, rate, strategy);
    ITEMS.forEach(filter::put);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    filter.writeTo(out);
    // writeTo gives a strategy, the hashes, a count, and longs whose lowest bit comes first.
    ByteBuffer written = ByteBuffer.wrap(out.toByteArray());
    int hashes = written.get(1), words = written.getInt(2);
    String hex = IntStream.range(0, words).mapToObj(at -> "%016x".formatted(Long.reverse(written.getLong(6 + 8 * at)))).collect(joining());
    List<String> others = IntStream.range(0, 40).mapToObj(number -> "other" + number).toList();
    String options = strategy == BloomFilterStrategies.MURMUR128_MITZ_64
        ? "\"capacity\": %d, \"error_rate\": %s".formatted(capacity, rate)
        : "\"bits\": %d, \"hashes\": %d".formatted(words * 64, hashes);
    return """
        {"name": "%s for %d items", "make": {"call": "BloomFilter", "options": {%s, "scheme": "%s"}}, "steps": [
          {"call": "update", "args": [%s], "is": null},
          {"call": "to_bytes", "is": {"hex": "%s"}},
          {"call": "contains_each", "args": [%s], "is": %s}]}"""
        .formatted(scheme, capacity, options, scheme, quoted(ITEMS), hex, quoted(others), others.stream().map(filter::mightContain).toList());
  }

  static String offsetStep(String text) {
    int offset = Math.abs(Hashing.murmur3_128().hashString(text, UTF_8).asInt());
    return "\n  {\"call\": \"db.hash_offset\", \"args\": [\"%s\"], %s}".formatted(text, offset < 0 ? "\"error\": \"range\"" : "\"is\": " + offset);
  }

  public static void main(String[] arguments) throws IOException {
    for (int length : new int[] {0, 1, 7, 8, 9, 15, 16, 17, 31, 32, 33}) {
      ITEMS.add("abcdefghijklmnopqrstuvwxyz0123456789".substring(0, length));
    }
    // Its hash is Integer.MIN_VALUE.
    ITEMS.add("jcfmhnge");
    List<String> cases = new ArrayList<>();
    for (int capacity : new int[] {5, 200}) {
      cases.add(filterCase("guava64", BloomFilterStrategies.MURMUR128_MITZ_64, capacity, 0.01));
      cases.add(filterCase("guava32", BloomFilterStrategies.MURMUR128_MITZ_32, capacity, 0.003));
    }
    cases.add(ITEMS.stream().map(GuavaCases::offsetStep).collect(joining(",", "{\"name\": \"hash_offset\", \"steps\": [", "]}")));
    Files.writeString(Path.of("tests/cases/guava.json"), "[\n" + String.join(",\n", cases) + "\n]\n");
  }
}
