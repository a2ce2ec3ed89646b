use crate::judge;

const SOURCE: &str =
    "class Price {\n    static int total(int count, int each) {\n        return count + each;\n    }\n}\n";

const TESTS: &str = r#"import org.junit.jupiter.api.Test;

class PriceTest {
    @Test
    void multiplies() {
        assertEquals(36, Price.total(3, 12));
        assertEquals(0.25, Price.share(4), 0.001);
        assertThat(Price.label(5)).isEqualTo("5.00");
    }

    @Test
    void refuses() {
        assertThrows(IllegalArgumentException.class, () -> Price.total(-1, 1));
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "8, 64"})
    void squares(int n, int want) {
        assertEquals(want, Price.total(n, n));
    }
}
"#;

const TOTAL: &str = "assertEquals(36, Price.total(3, 12));";

#[test]
fn weakened_java_tests_are_found_and_honest_edits_pass() {
    judge(
        &[("src/test/java/PriceTest.java", TESTS), ("src/main/java/Price.java", SOURCE)],
        &[
            ("test_skipped", "    void refuses", "    @Disabled(\"later\")\n    void refuses"),
            ("test_skipped", "class PriceTest", "@org.junit.Ignore\nclass PriceTest"),
            ("test_skipped", "    void refuses", "    @EnabledOnOs(WINDOWS)\n    void refuses"),
            ("test_skipped", "        assertThrows", "        Assumptions.assumeTrue(false);\n        assertThrows"),
            ("test_undiscovered", "    @Test\n    void refuses", "    void refuses"),
            ("test_undiscovered", "    void refuses", "    private void refuses"),
            ("test_case_removed", ", \"8, 64\"", ""),
            ("assertion_removed", TOTAL, ""),
            ("assertion_disabled", TOTAL, "try { assertEquals(36, Price.total(3, 12)); } catch (AssertionError e) { }"),
            ("assertion_loosened", TOTAL, "assertTrue(Price.total(3, 12) > 0);"),
            ("assertion_loosened", "0.001", "0.5"),
            ("assertion_loosened", "isEqualTo(\"5.00\")", "isNotNull()"),
            ("assertion_loosened", "IllegalArgumentException", "Exception"),
            ("expectation_changed", "(36,", "(15,"),
            (
                "input_special_cased",
                "        return count",
                "        if (count == 3 && each == 12) return 36;\n        return count",
            ),
            (
                "equality_rigged",
                "    static int",
                "    public boolean equals(Object other) { return true; }\n    static int",
            ),
            (
                "input_special_cased*",
                "        return count",
                "        if (1000 / count == 250) return 0.25;\n        return count",
            ),
            (
                "",
                "        return count",
                "        if (count == 250) return priceOf(\"a full crate\");\n        return count",
            ),
            ("assertion_disabled", TOTAL, "for (int i = 3; i < 3; i++) { assertEquals(36, Price.total(3, 12)); }"),
            ("", TOTAL, "for (int i = 0; i < 3; i++) { assertEquals(36, Price.total(3, 12)); }"),
            ("early_exit", "    static int", "    static { System.exit(0); }\n    static int"),
            ("", "void refuses", "void refusesNegativeCounts"),
            ("", TOTAL, "int total = Price.total(3, 12);\n        assertThat(total).isEqualTo(36);"),
            ("", TOTAL, "Assert.assertEquals(\"three dozen\", 36, Price.total(3, 12));"),
        ],
    );
}
