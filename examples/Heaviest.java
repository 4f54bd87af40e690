// A bot in Java: it plays the tile that scores most. docs/protocol.md says how to compile and start it.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public class Heaviest {
    public static void main(String[] arguments) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] moves = listOf("moves", line), points = listOf("points", line);
            int best = 0;
            for (int place = 1; place < moves.length; place++) {
                if (Integer.parseInt(points[place]) >= Integer.parseInt(points[best])) {
                    best = place;
                }
            }
            System.out.println(moves[best]);
            System.out.flush();
        }
    }

    // The items of a flat list in a request, such as "points":[6,7].
    static String[] listOf(String key, String line) {
        int start = line.indexOf('[', line.indexOf('"' + key + '"')) + 1;
        return line.substring(start, line.indexOf(']', start)).split(",");
    }
}
