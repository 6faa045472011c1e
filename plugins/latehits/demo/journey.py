"""What a visitor does in one visit: browse, perhaps log in, perhaps buy."""

from datetime import UTC, datetime, timedelta
from random import Random

from latehits.demo.audience import Visit
from latehits.demo.catalog import PRODUCTS, SHELVES, Item, Order, random_order
from latehits.demo.tracker import Event, Tracker

# Keeps every visit under an hour, so that only one begun in a day's last hour crosses midnight.
_MOST_PAGES = 16


def events_of(visit: Visit, rng: Random) -> list[Event]:
    """The events of `visit`, in order."""
    tracker, device = Tracker(visit, rng), visit.device
    logs_in_now = device.user_id is not None and visit.number == device.first_login_visit
    if visit.number > device.first_login_visit and rng.random() < 0.7:
        tracker.user_id = device.user_id

    most_pages = 3 if device.kind == "no_consent" else _MOST_PAGES
    pages = min(most_pages, 1 + int(rng.expovariate(0.4)))
    for page in range(pages):
        _browse(tracker, visit, rng, landing=page == 0)

    if logs_in_now:
        tracker.open("/account", "Account")
        tracker.pause(40)
        tracker.user_id = device.user_id
        tracker.send("sign_up" if rng.random() < 0.4 else "login", method="email")
    if visit.previous_order:
        _revisit_order(tracker, visit.previous_order, rng)
    if visit.order:
        _check_out(tracker, visit.order, steps=3)
        for _ in range(2 if rng.random() < 0.04 else 1):  # a reload sends the purchase again
            _confirm(tracker, visit.order)
    elif device.kind in ("web", "app") and rng.random() < 0.04:
        _check_out(tracker, random_order(rng, device.place.currency), steps=rng.randint(1, 3))
    if len(tracker.events) > 3 or visit.may_cross_midnight or rng.random() < 0.4:
        tracker.leave()
    return tracker.events


def _browse(tracker: Tracker, visit: Visit, rng: Random, *, landing: bool) -> None:
    currency, choice = visit.device.place.currency, rng.random()
    if choice < (0.4 if landing else 0.1):
        tracker.open("/", "Home")
    elif choice < (0.55 if landing else 0.33):
        category = rng.choice(list(SHELVES))
        tracker.open(f"/shop/{category.lower()}", category)
        shelf = tuple(Item(each, currency, 1, n) for n, each in enumerate(SHELVES[category], 1))
        tracker.send("view_item_list", shelf, item_list_name=category)
    elif choice < 0.78:
        item = Item(rng.choice(PRODUCTS), currency)
        tracker.open(item.product.path, item.product.name)
        tracker.send("view_item", (item,), currency=currency, value=float(item.product.price))
        if rng.random() < 0.12:
            tracker.pause(30)
            tracker.send("add_to_cart", (item,), currency=currency)
    elif choice < 0.95 or landing:
        _read_article(tracker, visit, rng)
    else:
        term = rng.choice(PRODUCTS).brand.lower()
        tracker.open(f"/search?q={term}", "Search")
        tracker.send("view_search_results", search_term=term)
    if rng.random() < 0.35:
        tracker.scroll()


def _read_article(tracker: Tracker, visit: Visit, rng: Random) -> None:
    published = datetime.fromtimestamp(visit.start, UTC) - timedelta(days=rng.randrange(30))
    content_id = f"guide-{published:%y%j}"
    tracker.open(f"/guides/{content_id}", "Trail guide")
    if tracker.in_app:
        tracker.send(
            "view_content",
            content_id=content_id,
            publish_date=f"{published:%Y-%m-%d}",
            content_source=("editorial", "community", "partner")[published.day % 3],
        )
    elif rng.random() < 0.04:
        tracker.pause(40)
        tracker.send("generate_lead", form_id="guided_tours")


def _check_out(tracker: Tracker, order: Order, steps: int) -> None:
    currency = order.items[0].currency
    for item in order.items:
        tracker.open(item.product.path, item.product.name)
        tracker.send("view_item", (item._replace(quantity=1),), currency=currency)
        tracker.pause(30)
        tracker.send("add_to_cart", (item,), currency=currency)
    tracker.open("/checkout", "Checkout")
    for step in ("begin_checkout", "add_shipping_info", "add_payment_info")[:steps]:
        tracker.send(step, order.items, currency=currency, value=order.value)
        tracker.pause(50)


def _confirm(tracker: Tracker, order: Order) -> None:
    tracker.open("/checkout/thank-you", "Thank you")
    _send_order(tracker, "purchase", order)


def _revisit_order(tracker: Tracker, order: Order, rng: Random) -> None:
    choice = rng.random()
    if choice < 0.15:
        _confirm(tracker, order)  # a restored tab: the same transaction id, days later
    elif choice < 0.35:
        tracker.open("/account/returns", "Returns")
        _send_order(tracker, "refund", order)


def _send_order(tracker: Tracker, name: str, order: Order) -> None:
    tracker.send(
        name,
        order.items,
        transaction_id=order.transaction_id,
        currency=order.items[0].currency,
        value=order.value,
    )
