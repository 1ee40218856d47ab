"""What a column's name suggests."""

import re

_KEY = r"(id|no|nr|num|number|nummer|code|key|ref|name|#|番号|コード|名)"
_CUSTOMER = r"(cust(omer)?|client|cliente|buyer|shopper|household|kunden?|klant|顧客|会員|得意先)"
_PARTY = rf"({_CUSTOMER}|account|acct|member|user|company|party|(sold|bill) to)"
_INVOICE = "(invoice|order|basket|transaction|receipt|bill|rechnung|伝票|注文)"
_OF_LINE = "(line|net|gross|total|sales?|order|purchase|invoice|transaction)"
_MONEY = "(amount|total|sales|value|revenue|spend|betrag|umsatz|importe|montant|売上|金額)"
_UNIT = r"( ?\(.*\)| (usd|eur|gbp)|\W*)$"

_PATTERNS = {
    "customer": rf"^({_KEY} ?(de |do )?)?({_PARTY} ?)+{_KEY}?\W*$|^e-? ?mail( address)?$",
    "surely customer": rf"^{_CUSTOMER}$|{_PARTY} ?{_KEY}\W*$",
    "id": r"^(id|uuid|key|name|no|nr)\W*$|\b(id|uuid)\W*$|^id\b|番号$|コード$",
    "code": r"\b(code|zip|postcode|postal|plz|fax|sku|ean)\W*$|(?<!of )\b(no|nr|number)\W*$",
    "phone": r"\b(phone|telephone|tel|mobile)\b",
    "group": r"^(region|channel|store|branch|type|category|segment|class|group|state|status)$",
    "index": r"^(index level \d+|unnamed: 0)$",
    "invoice": rf"^{_INVOICE} ?{_KEY}?\W*$",
    "invoice number": rf"^{_INVOICE} ?{_KEY}\W*$",
    "amount": rf"^({_OF_LINE} ){{0,2}}{_MONEY}{_UNIT}|^(total|extended) price{_UNIT}",
    "quantity": r"^(quantity|qty|units|menge|cantidad|数量)\b",
    "price": rf"^(unit ?)?(price|preis|precio|prix|単価){_UNIT}",
    "category": r"^(product )?(department|dept|category|line|group|kategorie|商品分類|カテゴリ)$",
    "date": r"\b(date|day|datum|fecha|timestamp)\b|日付",
    "other date": r"birth|\bdob\b|ship|deliver|due|since|join|sign|regist",
}


def named(name: str, *kinds: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).casefold().strip()
    return any(re.search(_PATTERNS[kind], words) for kind in kinds)
