"""What a column's name suggests, and the short vocabularies of statuses."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Name = Literal[
    "customer", "party", "thing", "id", "code", "place", "group", "index", "invoice", "amount",
    "quantity", "price", "addition", "deduction", "refunded", "not paid", "category",
    "own date", "other date", "status", "vague status", "other status", "cancelled", "paid",
    "converted", "measure", "spending", "money", "not money", "birth", "age", "count", "last date",
    "person", "plain status", "refund flag", "value", "undoing", "balance",
]  # fmt: skip

_KEY = (
    r"(id|no|nr|nbr|num(ber|ero|mer)?|cod(e|igo)?|kodu?|key|cle|ref(erence)?|nam[ae]|naam|"
    r"nom(e|bre)?|adi|e-? ?mail|unique|full|user|account|d[eoua]l?|\W|"
    r"番号|コード|名|编号|編號|名称|昵称|会员|번호|명){0,6}"
)
_CUSTOMER = (
    r"(cust(omer)?|cliente?|buyer|shopper|household|patient|donor|guest|subscriber|debt?i?tor|payer|"
    r"member|kunden?|kaufer|klant|klient|asiakas|zakaznik|musteri|pelanggan|pembeli|comprador|"
    r"acheteur|клиент|покупатель|顧客|会員|得意先|客户|客戶|买家|会员|고객)"
)
_PARTY = (
    r"(acc(oun)?t|user|company|[ck]onta[ck]t|party|partner|person|respondent|(sold|bill) ?to|name|"
    r"(tele)?phone|mobile|telefon[eo]?)"
)
_PERSON = r"(first|last|given|family|sur|vor|nach) ?name|prenom|apellido|street|^(billing )?address"
_OWN_DATE = r"birth|geburt|\bdob\b|since|join|sign ?up|regist"
_INVOICE = (
    r"(sales? ?)?(invoice|order|basket|transa[ck]tion|txn|receipt|bill|payment|sale|booking|ticket|"
    r"rechnungs?|bestell(ung)?|auftrags?|beleg|fa[ckt]?tur[ae]|pedido|commande|ordine|siparis|"
    r"pesanan|заказа?|伝票|注文|订单)"
)
_MONEY = (
    r"amount|\bamt\b|total|sales|revenue|value|umsatz|omzet|betrag|importe?|montant|ventas|"
    r"売上|金額|金额"
)
_ADDITION = (
    r"tax|\b(vat|gst|iva|tva|mw ?st|u ?st)\b|steuer|shipping|freight|postage|versand|frete|"
    r"\bfees?\b|\btips?\b|commission|cost|cogs|profit|margin|税|运费|送料"
)
_REFUNDED = r"refund(?!able)|erstatt|reembols|rembours|退款|返金"
_DEDUCTION = rf"discount|rabat|remise|des?c[uo]e?nto|sconto|korting|diskon|скидка|割引|{_REFUNDED}"

_LEDGER_TYPE = (
    r"^(transaction|txn|doc(ument)?|entry|move|beleg|buchungs|transaktions) ?(type?|art)$|"
    r"^(d\W?c|dr\W?cr|s\W?h|收/支)$"
)
_VAGUE_STATUS = (
    r"^(state|estado|stage|kind|art|tipo|тип|类型|種別|direction|document|(line )?type?)$"
)

_PATTERNS: dict[Name, str] = {
    "customer": rf"^{_KEY}{_CUSTOMER}{_KEY}$",
    "party": rf"^(billing)?{_KEY}{_PARTY}{_KEY}(billing\W*)?$",
    "person": _PERSON,
    "thing": (
        r"product|item|sku|stock|artikel|article|articulo|produ[ck]?i?to?|brand|descri|memo|store|"
        r"shop\b|branch|filiale|warehouse|clerk|cashier|employe|staff|agent|seller|vendor|supplier|"
        r"manager|owner|sales ?(rep|person)|\bby$|\brep\b|city|town|country|state|region|territo|"
        r"province|\bzip|post|stadt|\bort\b|ville|ciudad|cidade|ledger|\bgl\b|categor|type|status|"
        r"method|channel|campaign|coupon|week|month|year|ship|"
        rf"{_PERSON}|商品|店|担当"
    ),
    "id": r"^(id|uuid|key|name|no|nr)\W*$|\b(id|uuid|nbr)\W*$|^id\b|(番号|コード|编号|編號|번호)$",
    "code": (
        r"\b(code|cd|key|[fps]k|sku|ean|ssn|iban|cpf|cep|plz|fax|pin|bin)\W*$|^([fs]k|cod\w*|cle)\b|"
        r"(?<!of )\b(no|nr|number)\W*$|\w ?#$|zip|post ?code|postal|postleit|postnum|郵便|邮编|"
        r"^tel(e[fp]\w*)?\W*$|phone ?(number)?$|電話"
    ),
    "place": r"(^|\b)(lat|lon|lng|long|latitude?|longitude?|breitengrad|langengrad)$|緯度|経度",
    "group": (
        r"^(region|channel|store|branch|type|category|segment|class|group|state|status|cluster|"
        r"zone|district|department|country|city|gender|sex|occupation|education|plan|month|"
        r"quarter|weekday)$|\b(type|status|category)$"
    ),
    "index": r"^(index( level \d+)?|unnamed: 0|row ?(id|no|number)?|s\.? ?no\.?)$",
    "invoice": rf"^{_KEY}{_INVOICE}{_KEY}$",
    "amount": (
        rf"{_MONEY}|\b(paid|payment|spen[dt]|gross|net|brutto|netto)\b|^ext\w* ?price|summe|monto|"
        r"valor(?! unit)|bedrag|kwota|tutar|сумма"
    ),
    "quantity": r"[ckq]u?anti[td]|qty|^units\b|menge|anzahl|^(adet|hours)$|количество|数量",
    "price": r"pri(ce|x|js)|(item|unit) cost|^rate$|pre(is|cio|co|zzo)|fiyat|цена|[単单][価价]",
    "addition": _ADDITION,
    "deduction": _DEDUCTION,
    "refunded": _REFUNDED,
    "not paid": rf"{_ADDITION}|{_DEDUCTION}|balance|saldo|(?<!total )\bdue|compare|msrp",
    "category": (
        r"department|\bdept|[ck]ategor|^(product|item) ?(line|group|type|family)$|warengruppe|"
        r"分類|カテゴリ|类别"
    ),
    "own date": _OWN_DATE,
    "other date": rf"{_OWN_DATE}|ship|deliver|due|first|last|cancel|updat",
    "status": (
        r"statu[sst]|\bstato\b|^(order|payment) ?state|^estado d|situac|durum|\b(stav|tila)\b|"
        rf"allapot|trang thai|статус|состояние|ステータス|状[态態況]|상태|{_LEDGER_TYPE}"
    ),
    "vague status": _VAGUE_STATUS,
    "plain status": (
        rf"^({_INVOICE}|financial|charge|zahlungs)? ?stat(us|e|ut)$|{_LEDGER_TYPE}|{_VAGUE_STATUS}"
    ),
    "other status": r"marital|civil|customer|member|account|subscri|loyal|employ|ship|deliv|fulfil",
    "cancelled": r"^(is )?(cancel+ed|voided|void|failed|refunded|returned|storniert)( at| on)?\W*$",
    "refund flag": r"^(is )?(refund|return|credit note)\W*$",
    "paid": r"^(is |was )?(paid|captured|succeeded|success(ful)?|bezahlt)\W*$",
    "converted": r"convert|\b(base|home|reporting|settle\w*|functional)\b|hauswahrung",
    "measure": (
        rf"{_MONEY}|income|salary|spen[dt]|balance|price|limit|miles|points|cost|profit|\bcount\b|"
        r"quantit|minutes|\bmnt|einkommen|gehalt|ingreso|renda|年収"
    ),
    # An amount or a value is spending only if the rest of its name says nothing else.
    "spending": (
        rf"spen[dt]|^mnt|monetary|purchases$|charges?$|\bc?ltv\b|\bclv\b|gasto|購入金額|^(({_MONEY}|customer|"
        r"life ?time|orders?|purchase|trans\w*|paid|net|gross|grand|usd|eur|gbp|\d|\W)){1,16}$"
    ),
    "money": _MONEY,
    "value": r"value",
    "balance": r"balance|saldo",
    "undoing": r"cancel|fail|delet|\bvoid|storn|ann?ul|chargeback",
    "not money": (
        r"\b(age|years?|days?|months?|num|no|n|qty|count|ct|rate|trx|avg|mean|max|min|mins|per|"
        r"[mgk]b|sms|last|first|chng)\b|income|salary|score|rating|recency|freq|tenure|limit|"
        r"ratio|percent|%|birth|quantity|visits|orders|returns|miles|points|average|minutes|calls|"
        r"bytes|hours?|seconds|sessions|clicks|views|items|units|number|^num|logins|tickets|"
        r"messages|usage|duration|weight"
    ),
    "birth": r"birth|born|geburt|naissance|nacimiento|生年",
    "age": r"^(customer )?(age|alter|edad|idade|年齢)\b",
    "count": r"^num|count|visits|orders|income|salary|tenure|^days|minutes",
    "last date": r"last|latest|recent|letzte|derni|ultim|最終",
}
_QUALIFIER = r"\b(in[ck]l?|exc?l?|including|excluding|with(out)?|before|after|net of)\b.*"

# Whole values of a status or a type.
A_SALE = r"sale|sales receipt|invoice|purchase|rechnung|verkauf|factur[ae]|vent[ae]|satıs|продажа"
SALE = (
    r"paid|shipped|partial(ly)? refunded|completed?|delivered( to \w+)?|fulfilled|succe\w+|"
    r"approved|confirmed|processing|processed|settled|posted|invoiced|ok|closed won|won|"
    rf"order|charge|captured?|payment|abgeschlossen|bezahlt|{A_SALE}"
)
UNDONE = (
    r"(payment |order )?(cancel+ed|voided|failed|declined|rejected|refused)|storniert|"
    r"annul[ea]\w{0,2}|cancelad[oa]|отменен|キャンセル|已取消|취소"
)
PAID_BACK = r"(fully )?(refunded|returned)( to \w+)?|erstattet|reembolsad[oa]|rembourse"
REFUND = (
    r"(payment |sales? |out )?refund( receipt)?|chargeback|credit ?(not[ae]|memo)|gutschrift|"
    r"nota de credito|reembolso|devolu[cç](ion|ao)|возврат|返金|返品|반품"
)
# These are ordinary words too, and mean this only in a status or a type.
ALSO_UNDONE = r"void|cancel|denied|draft|expired|deleted|reversed|(closed )?lost|authori[sz]ation"
ALSO_REFUND = r"(sales? )?return|retoure|avoir"
NO_TRADE = r"quote|estimate|devis|angebot|payout|withdrawal|transfer|deposit|(\w+ )?fee"
NO_SALE = "|".join([UNDONE, PAID_BACK, REFUND, ALSO_UNDONE, ALSO_REFUND, NO_TRADE])
ANY_STATUS = "|".join([SALE, UNDONE, PAID_BACK, REFUND])
SIDES = r"debit|credit|[dc]r?|[sh]|in|out|收入|支出"


@lru_cache(maxsize=2**14)
def words(name: str) -> str:
    """Spell a name in lower case, with spaces for underscores and humps, and without accents."""
    spaced = re.sub(r"(?<=[a-zé])(?=[A-Z])|[_.](?=\w)|_", " ", name).casefold().strip()
    parted = unicodedata.normalize("NFKD", spaced)
    return unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]", "", parted))


def is_named(name: str, *kinds: Name) -> bool:
    """A qualifier has no say, so that "Total incl. tax" is a total, and "After tax" an amount."""
    said = re.sub(_QUALIFIER, "", words(name)).strip(" (") or "amount"
    return any(re.search(_PATTERNS[kind], said) for kind in kinds)


def says(value: str, *vocabularies: str) -> bool:
    return any(re.fullmatch(vocabulary, words(value)) for vocabulary in vocabularies)
