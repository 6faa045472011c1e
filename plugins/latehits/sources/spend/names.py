"""The words of ad platforms' reports, by language. `columns` in the settings covers any other."""

# ruff: noqa: RUF001

from latehits.settings.spend import SpendField


def _names(listed: str) -> tuple[str, ...]:
    return tuple(name.strip().casefold() for name in listed.split(","))


DAYS = _names(
    """date, day, spend date, by day, time period, timeperiod, gregorian date, segments date,
    stat time day, datum, tag, jour, fecha, día, data, giorno, dia, dag, dato, päivä, dzień, den,
    nap, zi, gün, день, дата, 日, 日付, 日期, 天, 일, 날짜"""
)
# The first day of a row that may hold several, and its last.
STARTS = _names(
    """reporting starts, start date, date start, berichtsstart, berichtsbeginn,
    début des rapports, inicio del informe, inizio dei report, início dos relatórios,
    start rapportage, początek okresu raportowania, rapportering startar, дата начала отчетности,
    レポート開始日, 报告开始日期, 보고 시작"""
)
ENDS = _names(
    """reporting ends, end date, date stop, date end, berichtsende, fin des rapports,
    fin del informe, fine dei report, término dos relatórios, einde rapportage,
    koniec okresu raportowania, rapportering slutar, дата окончания отчетности, レポート終了日,
    报告结束日期, 보고 종료"""
)
# For each field, the better name first.
FIELDS: dict[SpendField, tuple[str, ...]] = {
    "date": DAYS + STARTS,
    "source": _names("source, utm source, campaign source, quelle, fuente, sorgente, origem, bron"),
    "medium": _names("medium, utm medium, campaign medium, support, medio, mezzo, mídia"),
    "campaign": _names(
        """utm campaign, campaign, campaign name, campaignname, kampagne, kampagnenname,
        name der kampagne, campagne, nom de la campagne, campaña, nombre de la campaña, campagna,
        nome della campagna, campanha, nome da campanha, campagnenaam, kampanj, kampanjnamn,
        kampagnenavn, kampanje, kampanjenavn, kampanja, kampanjan nimi, kampania, nazwa kampanii,
        kampaň, název kampaně, kampány, campanie, kampanya, kampanya adı, кампания,
        название кампании, кампанія, キャンペーン, キャンペーン名, 广告系列, 广告系列名称, 廣告活動,
        캠페인, 캠페인 이름"""
    ),
    "campaign_id": _names(
        """campaign id, campaignid, kampagnen id, id de la campagne, id de la campaña,
        id campagna, id da campanha, campagne id"""
    ),
    "account": _names(
        """account id, accountid, ad account id, customer id, account number, accountnumber,
        advertiser id, kundennummer, konto id, account, account name, accountname, ad account,
        ad account name, advertiser name, konto, kontoname, werbekonto, compte, nom du compte,
        cuenta, nombre de la cuenta, nome account, conta, nome da conta, accountnaam, kontonamn,
        nazwa konta, tili, účet, hesap, аккаунт, アカウント, アカウント名, 账号, 계정"""
    ),
    "cost": _names(
        """cost, spend, amount spent, total spent, total cost, daily cost, ad cost, ad spend, costs,
        cost micros, metrics cost micros, kosten, ausgegebener betrag, ausgaben, coût,
        montant dépensé, dépenses, coste, costo, importe gastado, gasto, importo speso, spesa,
        custo, valor usado, valor gasto, montante gasto, besteed bedrag, kostnad,
        spenderat belopp, omkostninger, beløb brugt, kulut, käytetty summa, koszt, wydana kwota,
        cena, vydaná částka, költség, maliyet, harcanan tutar, стоимость, расходы, расход,
        сумма затрат, вартість, 費用, 消化金額, 费用, 已花费金额, 비용, 지출 금액"""
    ),
    "currency": _names(
        """currency, currency code, currencycode, account currency, währung, währungscode, devise,
        code de la devise, moneda, código de moneda, valuta, codice valuta, moeda,
        código da moeda, valutacode, valutakod, valutakode, waluta, kod waluty, валюта,
        код валюты, 通貨コード"""
    ),
    "clicks": _names(
        """link clicks, clicks, daily clicks, ad clicks, link klicks, klicks, clics sur un lien,
        clics en el enlace, clics, clic sul link, clic, cliques no link, cliques, klikken,
        klikken op links, klick, klik, klikk, klikkaukset, kliknięcia, kliknutí, prokliky,
        tıklamalar, клики, クリック数, 点击次数, 클릭수"""
    ),
    "impressions": _names(
        """impressions, impr, daily impressions, ad impressions, impressionen, impresiones,
        impressioni, impression, impressões, vertoningen, weergaven, exponeringar, visningar,
        eksponeringer, visninger, näyttökerrat, wyświetlenia, zobrazení, gösterimler, показы,
        表示回数, インプレッション, 展示次数, 노출수"""
    ),
}
TOTALS = _names(
    """total, totals, grand total, subtotal, sum, gesamt, insgesamt, summe, gesamtsumme,
    gesamtergebnis, totale, totales, totaal, totalt, summa, i alt, yhteensä, suma, razem, łącznie,
    celkem, spolu, összesen, összes, toplam, ukupno, skupaj, σύνολο, итого, всего, усього, общо,
    合計, 合计, 总计, 總計, 총계, 합계, 전체, รวม, tổng, tổng số, jumlah"""
)
ALL = _names(
    "all, (all), alle, tout, tous, toutes, todo, todos, todas, tutti, tutto, alla, все, すべて"
)
