"""What the demo shop sells, and the export's records for it."""

from itertools import product
from random import Random
from typing import NamedTuple

USD_PER_UNIT = {"USD": 1.0, "EUR": 1.08, "GBP": 1.27}

_RANGES = {
    "Camping": {"Tent": 189, "Sleeping Bag": 94, "Stove": 42},
    "Clothing": {"Rain Jacket": 118, "Fleece": 56, "Socks": 12},
    "Hiking": {"Backpack": 79, "Poles": 48, "Water Bottle": 16},
    "Lighting": {"Headlamp": 29, "Lantern": 36, "Bike Light": 22},
}
_BRANDS = ("Alder", "Basalt", "Cirrus", "Dunlin")


class Product(NamedTuple):
    sku: str
    name: str
    brand: str
    category: str
    price: int

    @property
    def path(self) -> str:
        return f"/shop/{self.category}/{self.name}".lower().replace(" ", "-")


class Item(NamedTuple):
    """One entry of an event's `items`."""

    product: Product
    currency: str
    quantity: int = 1
    list_index: int | None = None


class Order(NamedTuple):
    transaction_id: str
    items: tuple[Item, ...]

    @property
    def value(self) -> float:
        return total(self.items)


def total(items: tuple[Item, ...]) -> float:
    return float(sum(item.product.price * item.quantity for item in items))


SHELVES = {
    category: [
        Product(f"{category[:3].upper()}-{n:03}", f"{brand} {kind}", brand, category, price + n)
        for n, (brand, (kind, price)) in enumerate(product(_BRANDS, prices.items()))
    ]
    for category, prices in _RANGES.items()
}
PRODUCTS = [each for shelf in SHELVES.values() for each in shelf]


def random_order(rng: Random, currency: str) -> Order:
    basket = rng.sample(PRODUCTS, rng.randint(1, 4))
    items = tuple(Item(each, currency, rng.choice((1, 1, 1, 2))) for each in basket)
    return Order(f"T{rng.getrandbits(48):012X}", items)


def _money(field: str, amount: float, currency: str) -> dict[str, float]:
    return {field: amount, f"{field}_in_usd": round(amount * USD_PER_UNIT[currency], 2)}


def item_record(event_name: str, item: Item) -> dict[str, object]:
    sold = item.product
    record: dict[str, object] = {
        "item_id": sold.sku,
        "item_name": sold.name,
        "item_brand": sold.brand,
        "item_variant": "Standard",
        "item_category": sold.category,
        "quantity": item.quantity,
        "affiliation": "Online Store",
        "item_params": [{"key": "stock_status", "value": {"string_value": "in_stock"}}],
        **_money("price", sold.price, item.currency),
    }
    if item.list_index is not None:
        record |= {"item_list_name": sold.category, "item_list_index": str(item.list_index)}
    if field := {"purchase": "item_revenue", "refund": "item_refund"}.get(event_name):
        record |= _money(field, sold.price * item.quantity, item.currency)
    return record


def ecommerce_record(
    event_name: str, items: tuple[Item, ...], transaction_id: object
) -> dict[str, object]:
    record: dict[str, object] = {
        "total_item_quantity": sum(item.quantity for item in items),
        "unique_items": len(items),
        "transaction_id": transaction_id,
    }
    if transaction_id:
        value, currency = total(items), items[0].currency
        field = "refund_value" if event_name == "refund" else "purchase_revenue"
        record |= _money(field, value, currency)
        record |= _money("tax_value", round(value * 0.08, 2), currency)
        record |= _money("shipping_value", 0.0 if value >= 100 else 5.0, currency)
    return record
