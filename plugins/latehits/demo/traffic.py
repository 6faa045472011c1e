"""Where demo visits come from, and each of the ways in which the export shows it."""

from random import Random
from typing import Literal, NamedTuple
from urllib.parse import urlencode


class Touch(NamedTuple):
    """The true origin of a visit. `shown_in` is the best evidence that its events carry."""

    channel: str
    source: str
    medium: str
    campaign: str
    referrer: str | None = None
    shown_in: Literal["collected", "params", "url", "click_id", "nothing"] = "collected"
    click_id_name: str | None = None


_GOOGLE = "https://www.google.com/"
_BING = "https://www.bing.com/"
DIRECT = Touch("Direct", "(direct)", "(none)", "(direct)", shown_in="nothing")

_WEB = {
    DIRECT: 24,
    Touch("Organic Search", "google", "organic", "(organic)", _GOOGLE): 22,
    Touch("Organic Search", "bing", "organic", "(organic)", _BING, "params"): 4,
    Touch("Paid Search", "google", "cpc", "brand_terms", _GOOGLE, "collected", "gclid"): 7,
    Touch("Paid Search", "google", "cpc", "tents_generic", _GOOGLE, "click_id", "gclid"): 4,
    Touch("Paid Search", "bing", "cpc", "brand_terms", _BING, "url", "msclkid"): 2,
    Touch("Paid Shopping", "google", "cpc", "shopping_feed", _GOOGLE, "collected", "gclid"): 3,
    Touch("Paid Social", "facebook", "paid_social", "lookalikes", "https://m.facebook.com/"): 5,
    Touch("Organic Social", "reddit.com", "referral", "(referral)", "https://reddit.com/"): 5,
    Touch("Organic Video", "youtube.com", "referral", "(referral)", "https://youtube.com/"): 3,
    Touch("Display", "adnetwork", "display", "prospecting", None, "collected", "dclid"): 3,
    Touch("Email", "newsletter", "email", "weekly picks", None, "url"): 7,
    Touch("Referral", "blog.example.org", "referral", "(referral)", "https://blog.example.org/"): 6,
    Touch("Affiliates", "gear_reviews", "affiliate", "partners", None, "params"): 3,
    Touch("AI Assistant", "chatgpt.com", "referral", "(referral)", "https://chatgpt.com/"): 2,
}
_APP = {
    DIRECT: 65,
    Touch("Mobile Push Notifications", "firebase", "notification", "back_in_stock"): 25,
    Touch("Email", "newsletter", "email", "weekly picks"): 10,
}


def random_touch(rng: Random, *, in_app: bool) -> Touch:
    shares = _APP if in_app else _WEB
    return rng.choices(list(shares), list(shares.values()))[0]


def landing_query(touch: Touch, click_id: str) -> str:
    """The landing URL's query string. Organic visits and referrals are never tagged."""
    query = {}
    if touch.shown_in != "click_id" and not touch.campaign.startswith("("):
        query = {
            "utm_source": touch.source,
            "utm_medium": touch.medium,
            "utm_campaign": touch.campaign,
        }
    if touch.click_id_name:
        query[touch.click_id_name] = click_id
    return f"?{urlencode(query)}" if query else ""


def touch_params(touch: Touch) -> dict[str, str]:
    if touch.shown_in == "click_id":
        # GA4's best-known quirk: an auto-tagged ad click is reported as organic search.
        return {"source": touch.source, "medium": "organic", "campaign": "(organic)"}
    if touch.shown_in in ("collected", "params"):
        return {"source": touch.source, "medium": touch.medium, "campaign": touch.campaign}
    return {}


def collected_record(touch: Touch, click_id: str) -> dict[str, str] | None:
    if touch.shown_in not in ("collected", "click_id"):
        return None
    params = touch_params(touch)
    record = {
        "manual_source": params["source"],
        "manual_medium": params["medium"],
        "manual_campaign_name": params["campaign"],
    }
    if touch.click_id_name in ("gclid", "dclid"):
        record[touch.click_id_name] = click_id
    return record


def last_click_record(touch: Touch) -> dict[str, object]:
    campaign = {"source": touch.source, "medium": touch.medium, "campaign_name": touch.campaign}
    channels = {"default_channel_group": touch.channel, "primary_channel_group": touch.channel}
    ads = {"account_name": "Example Outfitters", "campaign_name": touch.campaign}
    return {
        "manual_campaign": campaign,
        "cross_channel_campaign": campaign | channels,
        "google_ads_campaign": ads if touch.click_id_name == "gclid" else None,
    }
