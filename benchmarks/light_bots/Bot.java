import java.util.*;

/** Pentago-Swap: a stone on any free cell. It reads as CodinGame's starters do. */
class Bot {
    public static void main(String[] arguments) {
        Scanner in = new Scanner(System.in);
        Random random = new Random();
        in.next();
        while (in.hasNext()) {
            String board = in.next();
            List<Integer> free = new ArrayList<>();
            for (int at = 0; at < 36; at++) if (board.charAt(at) == '.') free.add(at);
            int cell = free.get(random.nextInt(free.size()));
            System.out.println(cell / 6 + " " + cell % 6 + " TL BR");
        }
    }
}
