import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Guava's BloomFilter as a command. TYPE is string, int32 or int64, and KEYS has one key a line.
 *
 * <pre>
 * GuavaPeer TYPE build KEYS FILTER CAPACITY RATE   writes a filter
 * GuavaPeer TYPE query KEYS FILTER OUT             writes the keys that may be present
 * </pre>
 */
final class GuavaPeer<T> {
  private final Funnel<? super T> funnel;
  private final Function<String, T> parse;

  private GuavaPeer(Funnel<? super T> funnel, Function<String, T> parse) {
    this.funnel = funnel;
    this.parse = parse;
  }

  private void build(Stream<String> keys, Path path, long capacity, double rate)
      throws IOException {
    BloomFilter<T> filter = BloomFilter.create(funnel, capacity, rate);
    keys.map(parse).forEach(filter::put);
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path))) {
      filter.writeTo(out);
    }
  }

  private void query(Stream<String> keys, Path path, Path out) throws IOException {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(path))) {
      BloomFilter<T> filter = BloomFilter.readFrom(in, funnel);
      Files.write(
          out,
          keys.filter(key -> filter.mightContain(parse.apply(key))).collect(Collectors.toList()));
    }
  }

  private void run(String[] args) throws IOException {
    try (Stream<String> keys = Files.lines(Path.of(args[2]))) {
      switch (args[1]) {
        case "build":
          build(keys, Path.of(args[3]), Long.parseLong(args[4]), Double.parseDouble(args[5]));
          break;
        case "query":
          query(keys, Path.of(args[3]), Path.of(args[4]));
          break;
        default:
          throw new IllegalArgumentException(args[1]);
      }
    }
  }

  private static GuavaPeer<?> forType(String type) {
    switch (type) {
      case "string":
        return new GuavaPeer<String>(Funnels.stringFunnel(StandardCharsets.UTF_8), key -> key);
      case "int32":
        return new GuavaPeer<Integer>(Funnels.integerFunnel(), Integer::valueOf);
      case "int64":
        return new GuavaPeer<Long>(Funnels.longFunnel(), Long::valueOf);
      default:
        throw new IllegalArgumentException(type);
    }
  }

  public static void main(String[] args) throws IOException {
    forType(args[0]).run(args);
  }
}
