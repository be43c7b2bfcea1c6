package bank;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

/** These tests look thorough. Mutabyte shows what they never check. */
class AccountTest {
    private final Account account = new Account();

    @Test
    void aDepositAddsToTheBalance() {
        account.deposit(100);
        assertEquals(100, account.balance());
        assertFalse(account.isVIP());
    }

    @Test
    void aLargeBalanceIsVIP() {
        account.deposit(15000);
        assertTrue(account.isVIP());
    }
}
