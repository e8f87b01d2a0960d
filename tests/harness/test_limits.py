import os
import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitproto.harness.call import Fault
from gitproto.harness.limits import read_failure

NOW = "2027-01-02 17:30"
CODEX = "You\u2019ve hit your usage limit."
LIMITS = [
    ("You've hit your 5-hour limit · resets 5am (Asia/Shanghai)", "2027-01-02 21:00"),
    ("You've hit your weekly limit · resets Jan 7, 1:30am (Asia/Shanghai)", "2027-01-06 17:30"),
    ("You've hit your weekly limit · resets Jan 8, 2028, 1am (Asia/Shanghai)", "2028-01-07 17:00"),
    ("You've hit your Opus limit · resets Jan 7, 1am (Asia/Shanghai)", "2027-01-06 17:00"),
    ("You've hit your Fable limit · resets Jan 7, 1am (Asia/Shanghai). Switch to another model.", "2027-01-06 17:00"),
    ("Claude Max usage limit reached. Your limit will reset at 12am.", "2027-01-03 05:00"),
    ("Claude usage limit reached. Your limit will reset at 1pm (Etc/GMT+5)", "2027-01-02 18:00"),
    ("Claude AI usage limit reached|1798923600", "2027-01-02 21:00"),
    ("5-hour limit reached \u2219 resets 12am", "2027-01-03 05:00"),
    ("Opus weekly limit reached \u2219 resets Oct 31, 9am", "2027-10-31 13:00"),
    ("Opus weekly limit reached \u2219 resets Oct 24", "2027-10-24 04:00"),
    ("Weekly limit reached · resets 10am (Asia/Seoul) · /upgrade to Max or turn on /extra-usage", "2027-01-03 01:00"),
    ("You've hit your limit · resets 3:30am (Asia/Calcutta)", "2027-01-02 22:00"),
    ("You've hit your limit · resets May 5 at 9pm (America/New_York)", "2027-05-06 01:00"),
    ("You're out of extra usage · resets May 2, 2pm (Asia/Jerusalem)", "2027-05-02 11:00"),
    ("You've hit your session limit · resets 8:30pm (Asia/Tokyo)", "2027-01-03 11:30"),
    ("You've hit your monthly spend limit · raise it at claude.ai/settings/usage?from=cc_cli_limit_message", None),
    ("You've hit your monthly spend limit · your session limit resets 2:40pm (Asia/Jakarta)", "2027-01-03 07:40"),
    ("You've hit your weekly limit · resets Sep 15 at 7pm", "2027-09-15 23:00"),
    (f"{CODEX} Upgrade to Pro (https://chatgpt.com/explore/pro), or try again at 6:00 PM.", "2027-01-02 23:00"),
    (f"{CODEX} Purchase more credits or try again at Jan 7th, 2027 5:00 PM.", "2027-01-07 22:00"),
    (f"{CODEX} Upgrade to Plus to continue, or try again at Jan 3rd, 2027 5:00 PM.", "2027-01-03 22:00"),
    ("You've hit your usage limit for some-model. Switch now, or try again at 6:00 PM.", "2027-01-02 23:00"),
    (f"{CODEX} Try again later.", None),
    ("Your workspace is out of credits. Ask your workspace owner to refill in order to continue.", None),
    ("To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.", None),
    (f"{CODEX} Try again in 4 days 20 hours 9 minutes.", "2027-01-07 13:39"),
    (f"{CODEX} Or try again at 10 de jul. de 2027, 11:52.", "2027-07-10 15:52"),
    ("Credit balance is too low", None),
    ("Quota exceeded. Check your plan and billing details.", None),
    ("You've hit your limit · resets Feb 30, 25pm (Mars/Olympus)", None),
]
EDGES = [
    ("just past", "2027-01-02 21:02", "5am (Asia/Shanghai)", "2027-01-02 21:00"),
    ("just past midnight", "2027-01-02 15:05", "11:55pm (Asia/Tokyo)", "2027-01-02 14:55"),
    ("over midnight", "2027-01-02 14:50", "12:10am (Asia/Tokyo)", "2027-01-02 15:10"),
    ("over the new year", "2026-12-30 12:00", "Jan 2, 9am (UTC)", "2027-01-02 09:00"),
    ("just past the new year", "2027-01-01 00:10", "Dec 31, 11:50pm (UTC)", "2026-12-31 23:50"),
    ("clocks go forward", "2027-03-14 04:00", "5am (America/New_York)", "2027-03-14 09:00"),
    ("before clocks go back", "2027-11-07 04:00", "1:30am (America/New_York)", "2027-11-07 05:30"),
    ("in the repeated hour", "2027-11-07 06:10", "1:30am (America/New_York)", "2027-11-07 06:30"),
    ("a leap day", "2028-02-25 00:00", "Feb 29, 1pm (UTC)", "2028-02-29 13:00"),
]


def utc(text):
    return text and datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


@pytest.fixture(autouse=True)
def in_new_york():
    os.environ["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
    time.tzset()
    yield
    del os.environ["TZ"]
    time.tzset()


@pytest.mark.parametrize(("message", "reset"), LIMITS)
def test_each_known_wording(message, reset):
    failure = read_failure(message, utc(NOW))
    assert (failure.fault, failure.resets_at) == (Fault.LIMIT, utc(reset))


@pytest.mark.parametrize(("name", "now", "when", "reset"), EDGES)
def test_the_edges_of_days_and_years(name, now, when, reset):
    assert read_failure(f"You've hit your limit · resets {when}", utc(now)).resets_at == utc(reset)


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        ("API Error: Server is temporarily limiting requests (not your usage limit) · slow down", Fault.THROTTLED),
        ("API Error: Request rejected (429) · This request would exceed your account's rate limit.", Fault.THROTTLED),
        ("exceeded retry limit, last status: 429 Too Many Requests", Fault.THROTTLED),
        ("Rate limit reached for gpt-5.5. Please try again in 20s.", Fault.THROTTLED),
        ("API Error: Repeated 529 Overloaded errors.", Fault.THROTTLED),
        ("Not logged in · Please run /login", Fault.LOGIN),
        ("Invalid API key · Fix external API key", Fault.LOGIN),
        ("unexpected status 401 Unauthorized: Incorrect API key provided", Fault.LOGIN),
        ("Prompt is too long · context limit reached", Fault.BAD_REQUEST),
        ("API Error: Connection refused", Fault.FAILED),
    ],
)
def test_what_is_no_limit(message, fault):
    assert read_failure(message, utc(NOW)).fault is fault


@given(
    st.integers(1_790_000_000 // 60, 1_850_000_000 // 60),
    st.integers(1, 20 * 60),
    st.sampled_from(["Asia/Tokyo", "America/Los_Angeles", "Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu"]),
)
def test_a_printed_time_reads_back(minute, ahead, zone):
    reset = datetime.fromtimestamp((minute + ahead) * 60, ZoneInfo(zone))
    found = read_failure(f"You've hit your limit · resets {reset:%I:%M%p} ({zone})", minute * 60).resets_at
    assert found in (reset.timestamp(), reset.replace(fold=0).timestamp())
