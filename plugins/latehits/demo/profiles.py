"""The hardware and places that demo visitors have."""

from typing import NamedTuple

HOSTNAME = "www.example.com"


class Hardware(NamedTuple):
    platform: str
    category: str
    brand: str
    model: str
    system: str
    system_version: str
    browser: str | None = None


class Place(NamedTuple):
    continent: str
    sub_continent: str
    country: str
    region: str
    city: str
    language: str
    currency: str


# A repeated entry is that much more common.
BROWSERS = [
    *[Hardware("WEB", "desktop", "Google", "Chrome", "Windows", "11", "Chrome")] * 3,
    Hardware("WEB", "desktop", "Microsoft", "Edge", "Windows", "11", "Edge"),
    Hardware("WEB", "desktop", "Apple", "Safari", "Macintosh", "15.3", "Safari"),
    Hardware("WEB", "desktop", "Mozilla", "Firefox", "Linux", "6.8", "Firefox"),
    *[Hardware("WEB", "mobile", "Apple", "iPhone", "iOS", "18.3", "Safari")] * 2,
    *[Hardware("WEB", "mobile", "Samsung", "SM-S921B", "Android", "15", "Chrome")] * 2,
    Hardware("WEB", "tablet", "Apple", "iPad", "iOS", "18.3", "Safari"),
]
PHONES = [
    Hardware("ANDROID", "mobile", "Google", "Pixel 9", "Android", "15"),
    Hardware("IOS", "mobile", "Apple", "iPhone 16", "iOS", "18.3"),
]
CRAWLER = Hardware("WEB", "desktop", "Google", "Chrome", "Linux", "6.8", "HeadlessChrome")

_USA = ("Americas", "Northern America", "United States")
PLACES = [
    *[Place(*_USA, "California", "San Diego", "en-us", "USD")] * 2,
    *[Place(*_USA, "Colorado", "Denver", "en-us", "USD")] * 2,
    Place(*_USA, "New York", "New York", "en-us", "USD"),
    Place("Americas", "Northern America", "Canada", "Ontario", "Toronto", "en-ca", "USD"),
    Place("Europe", "Northern Europe", "United Kingdom", "England", "Leeds", "en-gb", "GBP"),
    Place("Europe", "Western Europe", "Germany", "Bavaria", "Munich", "de-de", "EUR"),
    Place("Asia", "Eastern Asia", "Japan", "Hokkaido", "Sapporo", "ja-jp", "USD"),
]
