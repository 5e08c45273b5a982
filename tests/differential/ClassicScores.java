import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.similarities.ClassicSimilarity;
import org.apache.lucene.store.ByteBuffersDirectory;

/**
 * Reads documents, an empty line and queries, one to a line. For each query it prints the best
 * hits under ClassicSimilarity, as document numbers and the bits of their scores.
 */
public class ClassicScores {
  public static void main(String[] arguments) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var config = new IndexWriterConfig(new WhitespaceAnalyzer());
    config.setSimilarity(new ClassicSimilarity()).setMergePolicy(NoMergePolicy.INSTANCE);
    var writer = new IndexWriter(new ByteBuffersDirectory(), config);
    for (String line = input.readLine(); !line.isEmpty(); line = input.readLine()) {
      writer.addDocument(Arrays.asList(new TextField("body", line, Field.Store.NO)));
    }

    var searcher = new IndexSearcher(DirectoryReader.open(writer));
    searcher.setSimilarity(new ClassicSimilarity());
    var parser = new QueryParser("body", new WhitespaceAnalyzer());
    int size = Integer.parseInt(arguments[0]);
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      var hits = new StringBuilder();
      for (ScoreDoc hit : searcher.search(parser.parse(line), size).scoreDocs) {
        hits.append(hit.doc).append(':').append(Float.floatToIntBits(hit.score)).append(' ');
      }
      System.out.println(hits);
    }
  }
}
