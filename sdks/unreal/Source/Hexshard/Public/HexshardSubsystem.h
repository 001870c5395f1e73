#pragma once

#include "Containers/Ticker.h"
#include "Engine/EngineBaseTypes.h"
#include "HexshardSdk.h"
#include "Subsystems/GameInstanceSubsystem.h"
#include "HexshardSubsystem.generated.h"

class UNetDriver;

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FHexshardLoggedIn, const FString&, SavedLogin);
DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FHexshardRefused, const FString&, Code, const FString&, Message);

/** On a client: logs in, asks control for a seat and travels to it. */
UCLASS()
class HEXSHARD_API UHexshardSubsystem : public UGameInstanceSubsystem
{
	GENERATED_BODY()

public:
	virtual void Initialize(FSubsystemCollectionBase& Collection) override;
	virtual void Deinitialize() override;

	/** With neither a password nor a saved login, as a new guest. */
	UFUNCTION(BlueprintCallable, Category = "Hexshard")
	void LogIn(const FString& Url, const FString& Name, const FString& Password, bool bRegister,
	           const FString& SavedLogin);

	/** To the world or zone with this id, or with none to wherever the player is or left. It may follow LogIn at once.
	 */
	UFUNCTION(BlueprintCallable, Category = "Hexshard")
	void Join(const FString& Destination);

	/** Store the saved login: it is all that a guest has to come back with. */
	UPROPERTY(BlueprintAssignable, Category = "Hexshard")
	FHexshardLoggedIn OnLoggedIn;

	/** A login or a join has failed, or a server has sent the player away. */
	UPROPERTY(BlueprintAssignable, Category = "Hexshard")
	FHexshardRefused OnRefused;

	/** A server has let the player go. If they have only moved, they join again. */
	void HandleDeparture(const FString& Code, const FString& Message);

	hexshard::Account Account;

private:
	bool Poll(float DeltaSeconds);
	void HandleNetworkFailure(UWorld* World, UNetDriver* Driver, ENetworkFailure::Type Type, const FString& Message);

	FTSTicker::FDelegateHandle Ticker;
	bool bHasTravelled = false;
};
