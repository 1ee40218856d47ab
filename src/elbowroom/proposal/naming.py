"""What a column's name suggests. The cells decide; a name only breaks a tie."""

import re
import unicodedata
from typing import Literal

Hint = Literal[
    "customer", "party", "thing", "id", "code", "place", "group", "index", "invoice", "amount",
    "quantity", "price", "category", "date", "other date", "status", "cancelled", "refunded",
    "converted", "measure", "spending", "not money", "year", "first name",
    "discount", "paid", "birth", "age", "count", "last date",
]  # fmt: skip

_KEY = r"(id|no|nr|nbr|num|number|numero|nummer|code|cod|codigo|key|ref|name|nome|nombre|nom|#)"
_KEY_CJK = r"(番号|コード|名|编号|編號|名称|번호|명)"
_CUSTOMER = (
    r"(cust(omer)?|cliente?|buyer|shopper|household|patient|donor|guest|subscriber|debt?i?tor|"
    r"kunden?|kund|klant|klient|asiakas|zakaznik|musteri|pelanggan|клиент|покупатель|"
    r"顧客|会員|得意先|客户|客戶|고객)"
)
_PARTY = r"(account|acct|member|user|company|contact|party|person|respondent|(sold|bill) ?to|name)"
_INVOICE = (
    r"(invoice|order|basket|transaction|txn|receipt|bill|payment|sale|booking|ticket|rechnungs?|"
    r"bestell(ung)?|auftrags?|beleg|factura|facture|fattura|fatura|faktura|pedido|commande|"
    r"ordine|заказ|伝票|注文|订单)"
)
_OF_LINE = r"(line|item|net|gross|grand|total|sales?|order|purchase|invoice|transaction|payment)"
_MONEY = (
    r"(amount|amt|total|totale|sales|value|revenue|spend|spent|gross|betrag|umsatz|summe|importe?o?|"
    r"monto|montant|valor|bedrag|kwota|tutar|сумма|売上|金額|金额)"
)
_UNIT = r"( ?\(.*\)| [a-z]{3}(?<!qty)(?<!tax)(?<!vat)(?<!due)(?<!fee)|\W*)$"

_PATTERNS: dict[Hint, str] = {
    "customer": (
        rf"^({_KEY}\W* ?(de |do |del |du )?)?{_CUSTOMER} ?(unique |account |full )?"
        rf"({_KEY}|{_KEY_CJK}|e-? ?mail)?\W*$|^(member|master) ?{_KEY}\W*$"
    ),
    "party": rf"^({_KEY} )?(billing )?({_PARTY} ?)+{_KEY}?\W*$",
    "thing": (
        r"product|item|sku|stock|artikel|article|articulo|produ[ck]?to?|brand|descri|memo|"
        r"store|shop\b|branch|filiale|warehouse|clerk|cashier|employee|staff|agent|seller|vendor|"
        r"supplier|manager|owner|sales ?(rep|person)|created by|\brep\b|city|town|country|state|"
        r"region|province|\bzip|post|stadt|\bort\b|ville|ciudad|cidade|ledger|\bgl\b|"
        r"categor|type|status|method|channel|campaign|coupon|week|month|year|商品|店|担当"
    ),
    "id": rf"^(id|uuid|key|name|no|nr)\W*$|\b(id|uuid|nbr)\W*$|^id\b|{_KEY_CJK}$",
    "code": (
        r"\b(code|sku|ean|ssn|iban|cpf|cep|plz|fax|pin|bin)\W*$|(?<!of )\b(no|nr|number)\W*$|"
        r"\w ?#$|"
        r"zip|post ?code|postal|postleit|postnum|郵便|^tel(e[fp]\w*)?\W*$|phone ?(number)?$|電話"
    ),
    "place": r"(^|\b)(lat|lon|lng|long|latitude?|longitude?|breitengrad|langengrad)$|緯度|経度",
    "group": (
        r"^(region|channel|store|branch|type|category|segment|class|group|state|status|cluster|"
        r"zone|district|department|country|city|gender|sex|occupation|education|plan|month|"
        r"quarter|weekday)$|\b(type|status|category)$"
    ),
    "index": r"^(index( level \d+)?|unnamed: 0|row ?(id|no|number)?|s\.? ?no\.?)$",
    "invoice": rf"^({_KEY}\W* ?(de |do |da )?)?{_INVOICE} ?({_KEY}|{_KEY_CJK})?\W*$",
    "amount": rf"^({_OF_LINE} ?){{0,2}}{_MONEY}{_UNIT}|^(total|extended) ?price{_UNIT}",
    "quantity": r"quantit|qty|^units\b|menge|anzahl|cantidad|aantal|количество|数量",
    "price": r"price|(item|unit) cost|preis|precio|preco|prix|prezzo|prijs|цена|単価|单价",
    "category": (
        r"department|\bdept|[ck]ategor|^(product|item) ?(line|group|type|family)$|warengruppe|"
        r"分類|カテゴリ|类别"
    ),
    "date": r"date|\bday\b|datum|fecha|^data\b|time|created|\bat$|\bdt\b|日付|日時|日期",
    "other date": r"birth|\bdob\b|ship|deliver|due|since|join|sign|regist|first|last|cancel|updat",
    "status": r"stat(us|ut|o|e)\b|estado|ステータス|状态",
    "cancelled": r"^(is |was )?(cancel+ed|void(ed)?|failed|storniert)( at| on| date)?\W*$",
    "refunded": r"refund",
    "converted": r"convert|\b(base|home|reporting|settle\w*|functional)\b|hauswahrung",
    "measure": (
        r"income|salary|spen[dt]|amount|sales|revenue|balance|value|total|price|limit|miles|"
        r"points|cost|profit|count|quantit|minutes|\bmnt|umsatz|einkommen|gehalt|ingreso|revenu|"
        r"renda|売上|年収|金額"
    ),
    "spending": (
        r"spen[dt]|amount|\bamt\b|^mnt|sales|revenue|monetary|purchases$|charges?$|value|\bc?ltv\b|"
        r"\bclv\b|turnover|^(grand )?total$|umsatz|betrag|gasto|ventas|importe|montant|売上|金額"
    ),
    "not money": (
        r"\b(age|years?|days?|months?|num|no|n|qty|count|ct|rate|trx|avg|mean|max|min|mins|per|"
        r"[mgk]b|sms|last|first|chng)\b|income|salary|score|rating|recency|freq|tenure|limit|"
        r"balance|price|ratio|percent|%|birth|quantity|visits|orders|returns|miles|points|average|"
        r"minutes|calls|bytes|hours|seconds|sessions|clicks|views|items|units|number|^num|"
        r"logins|tickets|messages|usage|duration|weight|tax|vat\b|cost|discount"
    ),
    "first name": r"(first|last|given|family|sur|fore|vor|nach) ?name|prenom|apellido",
    "discount": r"discount|rabat|remise|descuento|desconto|sconto|korting|скидка|割引",
    "paid": r"^(is |was )?(paid|captured|succeeded|success(ful)?|bezahlt)\W*$",
    "birth": r"birth|born|geburt|naissance|nacimiento|生年",
    "age": r"^(customer )?(age|alter|edad|idade|年齢)\b",
    "count": r"^num|count|visits|orders|income|salary|tenure|^days|minutes",
    "last date": r"last|latest|recent|letzte|derni|ultim|最終",
    "year": r"year|\byr\b|born|birth|jahr|\bano\b|annee|年",
}


def words(name: str) -> str:
    """In lower case, with spaces for underscores and humps, and without Latin accents."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.](?=\w)|_", " ", name).casefold().strip()
    parted = unicodedata.normalize("NFKD", spaced)
    return unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]", "", parted))


def named(name: str, *hints: Hint) -> bool:
    return any(re.search(_PATTERNS[hint], words(name)) for hint in hints)
