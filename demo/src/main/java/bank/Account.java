package bank;

import java.util.ArrayList;
import java.util.List;

public final class Account {
    private final List<String> history = new ArrayList<>();
    private int balance;

    public void deposit(int amount) {
        balance += amount;
        note("deposit " + amount);
    }

    public boolean isVIP() {
        return balance > 10000;
    }

    public int balance() {
        return balance;
    }

    public List<String> history() {
        return List.copyOf(history);
    }

    private void note(String entry) {
        history.add(entry);
    }
}
